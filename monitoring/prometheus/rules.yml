# docs/monitoring.md gives the evidence for the thresholds, and docs/runbook.md says what to do.
#
# A portfolio's alerts keep firing for five minutes without metrics. By then an outage has raised its own
# alert, which stops Alertmanager from sending them as resolved.
groups:
  - name: rebalancer-monitoring
    rules:
      - alert: RebalancerExporterDown
        expr: up{job="rebalancer"} == 0 or absent(up{job="rebalancer"})
        for: 2m
        keep_firing_for: 1m
        labels: {severity: critical}
        annotations:
          summary: The exporter does not answer, so no portfolio is being watched.
          runbook: docs/runbook.md#rebalancerexporterdown

      - alert: RebalancerDatabaseDown
        expr: rebalancer_database_up == 0
        for: 2m
        keep_firing_for: 1m
        labels: {severity: critical}
        annotations:
          summary: The exporter cannot read the database, so no portfolio is being watched.
          runbook: docs/runbook.md#rebalancerdatabasedown

      # Alertmanager tries again every five minutes, so this lasts as long as the fault.
      - alert: RebalancerAlertsUndelivered
        expr: sum(increase(alertmanager_notifications_failed_total{job="alertmanager"}[15m])) > 0
        labels: {severity: critical}
        annotations:
          summary: Alertmanager could not deliver a notification, so alerts may have gone unseen.
          runbook: docs/runbook.md#rebalanceralertsundelivered

      - alert: RebalancerAlertmanagerDown
        expr: up{job="alertmanager"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Alertmanager does not answer, so nobody is told of alerts.
          runbook: docs/runbook.md#rebalanceralertmanagerdown

      - alert: RebalancerNoPortfolios
        expr: rebalancer_portfolios == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The exporter's database holds no active portfolio.
          runbook: docs/runbook.md#rebalancernoportfolios

  - name: rebalancer-job
    rules:
      # Four hours: the second attempt starts after three, and has one to finish.
      - alert: RebalancerRunMissed
        expr: time() - rebalancer_next_run_timestamp_seconds > 4 * 3600
        keep_firing_for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.portfolio }}: a trading day's run is {{ $value | humanizeDuration }} late."
          runbook: docs/runbook.md#rebalancerrunmissed

      - alert: RebalancerRunFailed
        expr: rebalancer_last_run_outcome{outcome="failed"} == 1
        keep_firing_for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.portfolio }}: the last run failed, and the old targets stand."
          runbook: docs/runbook.md#rebalancerrunfailed

      - alert: RebalancerPricesStale
        expr: time() - rebalancer_next_prices_timestamp_seconds > 4 * 3600
        keep_firing_for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.portfolio }}: a trading day's prices are {{ $value | humanizeDuration }} late."
          runbook: docs/runbook.md#rebalancerpricesstale

      - alert: RebalancerTickersUnpriced
        expr: rebalancer_unpriced_tickers > 0
        for: 4h
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.portfolio }}: {{ $value }} of its tickers had no price at the last close."
          runbook: docs/runbook.md#rebalancertickersunpriced

      - alert: RebalancerPricesSuspect
        expr: rebalancer_suspect_tickers > 0
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.portfolio }}: the price of {{ $value }} of its tickers is held back as suspect."
          runbook: docs/runbook.md#rebalancerpricessuspect

      - alert: RebalancerFetchHeld
        expr: rebalancer_fetch_held == 1
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.portfolio }}: the last fetch was not believed, and nothing is rebalanced."
          runbook: docs/runbook.md#rebalancerfetchheld

      - alert: RebalancerInDoubt
        expr: rebalancer_doubts > 0
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.portfolio }}: its positions or its proposal rest on unconfirmed evidence."
          runbook: docs/runbook.md#rebalancerindoubt

      - alert: RebalancerRecordRestated
        expr: abs(rebalancer_restatement) > 0.001 and time() - rebalancer_restatement_timestamp_seconds < 6 * 3600
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.portfolio }}: its track record was restated by {{ $value | humanizePercentage }}."
          runbook: docs/runbook.md#rebalancerrecordrestated

      - alert: RebalancerProposalWaiting
        expr: rebalancer_proposal_waiting == 1
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.portfolio }}: a decision awaits approval."
          runbook: docs/runbook.md#rebalancerproposalwaiting

      - alert: RebalancerFrozenWhileDue
        expr: rebalancer_last_run_outcome{outcome="frozen"} == 1
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.portfolio }}: a rebalance is due, and a freeze stops it."
          runbook: docs/runbook.md#rebalancerfrozenwhiledue

      - alert: RebalancerAccountsOffTargets
        expr: |
          rebalancer_accounts_off_targets > 0
          and time() - rebalancer_accounts_off_targets_timestamp_seconds > 10 * 86400
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.portfolio }}: {{ $value }} of its accounts are off their targets, at least one for over 10 days."
          runbook: docs/runbook.md#rebalanceraccountsofftargets

      - alert: RebalancerAccountsUnconfirmed
        expr: floor((time() - rebalancer_accounts_confirmed_timestamp_seconds) / 86400) > 45
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.portfolio }}: one of its accounts has had no import for {{ $value }} days."
          runbook: docs/runbook.md#rebalanceraccountsunconfirmed

      - alert: RebalancerAccountsBlocked
        expr: rebalancer_accounts_blocked > 0
        for: 1h
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.portfolio }}: {{ $value }} of its accounts can get no orders."
          runbook: docs/runbook.md#rebalanceraccountsblocked

      - alert: RebalancerNotificationsUndelivered
        expr: |
          rebalancer_notifications_undelivered > 0
          and time() - rebalancer_notifications_undelivered_timestamp_seconds > 1800
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.portfolio }}: {{ $value }} of its notifications wait, at least one for over 30 minutes."
          runbook: docs/runbook.md#rebalancernotificationsundelivered

      # The decision becomes a label, so that each one gets a notice of its own.
      - alert: RebalancerTargetsPublished
        expr: |
          count_values by (portfolio) ("decision", rebalancer_decision_id)
          and on (portfolio) time() - rebalancer_published_timestamp_seconds < 6 * 3600
        keep_firing_for: 5m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.portfolio }}: decision {{ $labels.decision }} published new targets."
          runbook: docs/runbook.md#rebalancertargetspublished

  - name: rebalancer-risk
    rules:
      # A market-neutral book is spared the market's storms, so its risk hardly ever doubles.
      - alert: RebalancerRiskAboveForecast
        expr: |
          rebalancer_forecast_error{window="21"} > 1
          or rebalancer_forecast_error{window="21"} > 0.5
          and on (portfolio) rebalancer_portfolio_info{mandate="market_neutral"}
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.portfolio }}: risk over 21 days is {{ $value | humanizePercentage }} above forecast."
          runbook: docs/runbook.md#rebalancerriskaboveforecast

      - alert: RebalancerRiskAboveTarget
        expr: |
          max by (portfolio) (
            rebalancer_realized_risk{window="63"} / on (portfolio) rebalancer_risk_target > 1.33
            or rebalancer_forecast_risk / on (portfolio) rebalancer_risk_target > 1.05
          )
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.portfolio }}: its risk is {{ $value | humanizePercentage }} of risk_target."
          runbook: docs/runbook.md#rebalancerriskabovetarget

      # To any other portfolio the target is only a ceiling, and less risk is no fault.
      - alert: RebalancerRiskFarBelowTarget
        expr: |
          min by (portfolio) (
            rebalancer_realized_risk{window="63"} / on (portfolio) rebalancer_risk_target < 0.5
            or rebalancer_forecast_risk / on (portfolio) rebalancer_risk_target < 0.67
          )
          and on (portfolio) (
            rebalancer_portfolio_info{objective="max_return"} or rebalancer_portfolio_info{mandate="market_neutral"}
          )
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.portfolio }}: its risk is only {{ $value | humanizePercentage }} of risk_target."
          runbook: docs/runbook.md#rebalancerriskfarbelowtarget

      # A fund that holds the whole index is forecast none, so its costs alone must not set this off.
      - alert: RebalancerTrackingErrorHigh
        expr: |
          max by (portfolio) (
            (rebalancer_tracking_error{window="63"} > 0.0025) > 1.5 * rebalancer_expected_tracking_error
            or rebalancer_tracking_error{window="63"} > on (portfolio) 1.33 * rebalancer_max_tracking_error
          )
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.portfolio }}: tracking error over 63 days is {{ $value | humanizePercentage }}, far above its forecast or limit."
          runbook: docs/runbook.md#rebalancertrackingerrorhigh

      # With nothing to call usual, the second decision is held to half the portfolio.
      - alert: RebalancerTurnoverSpike
        expr: |
          rebalancer_turnover > 0.1 > (2.5 * rebalancer_usual_turnover or 0 * rebalancer_turnover + 0.5)
          and rebalancer_first_purchase == 0
          and time() - rebalancer_published_timestamp_seconds < 86400
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.portfolio }}: the new targets turn over {{ $value | humanizePercentage }}, far more than usual."
          runbook: docs/runbook.md#rebalancerturnoverspike

      # A weight that sits on its limit passes it on any good day, so each limit has a tolerance.
      - alert: RebalancerMandateBreached
        expr: |
          rebalancer_limit_excess{limit="position"} > 0.02
          or rebalancer_limit_excess{limit=~"group|linear|currency"} > 0.05
          or rebalancer_limit_excess{limit=~"active_weight|tracking_error"} > 0.01
          or rebalancer_limit_excess{limit="active_group"} > 0.02
          or rebalancer_limit_excess{limit="net"} > 0.1
          or rebalancer_limit_excess{limit="beta"} > 0.15
          or rebalancer_limit_excess{limit="gross"} > 0.25
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.portfolio }}: the {{ $labels.limit }} limit is exceeded by {{ printf "%.3f" $value }}.'
          runbook: docs/runbook.md#rebalancermandatebreached

      - alert: RebalancerDrawdown
        expr: rebalancer_drawdown > 0.2
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.portfolio }}: its value is {{ $value | humanizePercentage }} below its peak."
          runbook: docs/runbook.md#rebalancerdrawdown
