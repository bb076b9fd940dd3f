# promtool test rules rules_test.yml
# Time starts at 0. Each alert has a case that fires and one, just short of it, that does not.
rule_files: [rules.yml, heartbeat.yml]
evaluation_interval: 1m

tests:
  - name: one failed scrape is no outage, and two minutes are
    interval: 1m
    input_series:
      - {series: 'up{job="rebalancer"}', values: 1 0 1 1 0x5}
    alert_rule_test:
      - {alertname: RebalancerExporterDown, eval_time: 2m, exp_alerts: []}
      - alertname: RebalancerExporterDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {job: rebalancer, severity: critical}
            exp_annotations:
              summary: "The exporter does not answer, so no portfolio is being watched."
              runbook: docs/runbook.md#rebalancerexporterdown

  - name: an exporter that is not scraped at all is down
    interval: 1m
    input_series:
      - {series: 'up{job="other"}', values: 1x5}
    alert_rule_test:
      - alertname: RebalancerExporterDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {job: rebalancer, severity: critical}
            exp_annotations:
              summary: "The exporter does not answer, so no portfolio is being watched."
              runbook: docs/runbook.md#rebalancerexporterdown

  - name: one slow answer of the database is no outage, and two minutes are
    interval: 1m
    input_series:
      - {series: 'rebalancer_database_up', values: 1 0 1 1 0x5}
    alert_rule_test:
      - {alertname: RebalancerDatabaseDown, eval_time: 2m, exp_alerts: []}
      - alertname: RebalancerDatabaseDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "The exporter cannot read the database, so no portfolio is being watched."
              runbook: docs/runbook.md#rebalancerdatabasedown

  - name: a failed delivery raises an alert and stops the heartbeat, until deliveries work again
    interval: 1m
    input_series:
      - {series: 'alertmanager_notifications_failed_total{job="alertmanager", integration="slack"}', values: 0x4 1x30}
    alert_rule_test:
      - {alertname: RebalancerAlertsUndelivered, eval_time: 4m, exp_alerts: []}
      - {alertname: Heartbeat, eval_time: 4m, exp_alerts: [{exp_labels: {}}]}
      - alertname: RebalancerAlertsUndelivered
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "Alertmanager could not deliver a notification, so alerts may have gone unseen."
              runbook: docs/runbook.md#rebalanceralertsundelivered
      - {alertname: Heartbeat, eval_time: 7m, exp_alerts: []}
      - {alertname: RebalancerAlertsUndelivered, eval_time: 22m, exp_alerts: []}
      - {alertname: Heartbeat, eval_time: 23m, exp_alerts: [{exp_labels: {}}]}

  - name: a restart of Alertmanager is no outage, and two minutes are
    interval: 1m
    input_series:
      - {series: 'up{job="alertmanager"}', values: 1 0 1 1 0x5}
    alert_rule_test:
      - {alertname: RebalancerAlertmanagerDown, eval_time: 2m, exp_alerts: []}
      - alertname: RebalancerAlertmanagerDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {job: alertmanager, severity: critical}
            exp_annotations:
              summary: "Alertmanager does not answer, so nobody is told of alerts."
              runbook: docs/runbook.md#rebalanceralertmanagerdown

  - name: an empty database is given time for the job to start
    interval: 1m
    input_series:
      - {series: 'rebalancer_portfolios', values: 0x20}
    alert_rule_test:
      - {alertname: RebalancerNoPortfolios, eval_time: 14m, exp_alerts: []}
      - alertname: RebalancerNoPortfolios
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "The exporter's database holds no active portfolio."
              runbook: docs/runbook.md#rebalancernoportfolios

  - name: a run is missed an hour after its second attempt
    interval: 1m
    input_series:
      - {series: 'rebalancer_next_run_timestamp_seconds{portfolio="core"}', values: 3600x320}
      - {series: 'rebalancer_next_run_timestamp_seconds{portfolio="on_holiday"}', values: 259200x320}
    alert_rule_test:
      - {alertname: RebalancerRunMissed, eval_time: 5h, exp_alerts: []}
      - alertname: RebalancerRunMissed
        eval_time: 5h1m
        exp_alerts:
          - exp_labels: {portfolio: core, severity: critical}
            exp_annotations:
              summary: "core: a trading day's run is 4h 1m 0s late."
              runbook: docs/runbook.md#rebalancerrunmissed

  - name: a failure fires until a run succeeds, and waiting for prices is none
    interval: 1m
    input_series:
      - {series: 'rebalancer_last_run_outcome{portfolio="core",outcome="failed"}', values: 0 1 1 0x10}
      - {series: 'rebalancer_last_run_outcome{portfolio="late",outcome="waiting"}', values: 1x13}
    alert_rule_test:
      - {alertname: RebalancerRunFailed, eval_time: 0m, exp_alerts: []}
      - alertname: RebalancerRunFailed
        eval_time: 1m
        exp_alerts:
          - exp_labels: {portfolio: core, outcome: failed, severity: critical}
            exp_annotations:
              summary: "core: the last run failed, and the old targets stand."
              runbook: docs/runbook.md#rebalancerrunfailed
      - {alertname: RebalancerRunFailed, eval_time: 10m, exp_alerts: []}

  - name: prices are stale an hour after the second attempt
    interval: 1m
    input_series:
      - {series: 'rebalancer_next_prices_timestamp_seconds{portfolio="core"}', values: 3600x320}
    alert_rule_test:
      - {alertname: RebalancerPricesStale, eval_time: 5h, exp_alerts: []}
      - alertname: RebalancerPricesStale
        eval_time: 5h1m
        exp_alerts:
          - exp_labels: {portfolio: core, severity: critical}
            exp_annotations:
              summary: "core: a trading day's prices are 4h 1m 0s late."
              runbook: docs/runbook.md#rebalancerpricesstale

  - name: a ticker is unpriced only if the second attempt does not price it
    interval: 1m
    input_series:
      - {series: 'rebalancer_unpriced_tickers{portfolio="core"}', values: 2x250}
      - {series: 'rebalancer_unpriced_tickers{portfolio="mended"}', values: 2x180 0x70}
    alert_rule_test:
      - {alertname: RebalancerTickersUnpriced, eval_time: 3h, exp_alerts: []}
      - alertname: RebalancerTickersUnpriced
        eval_time: 4h1m
        exp_alerts:
          - exp_labels: {portfolio: core, severity: warning}
            exp_annotations:
              summary: "core: 2 of its tickers had no price at the last close."
              runbook: docs/runbook.md#rebalancertickersunpriced

  - name: a suspect price fires at once, and outlasts a short gap in the metrics
    interval: 1m
    input_series:
      - {series: 'rebalancer_suspect_tickers{portfolio="core"}', values: 0 1 stale}
    alert_rule_test:
      - {alertname: RebalancerPricesSuspect, eval_time: 0m, exp_alerts: []}
      - alertname: RebalancerPricesSuspect
        eval_time: 4m
        exp_alerts:
          - exp_labels: {portfolio: core, severity: warning}
            exp_annotations:
              summary: "core: the price of 1 of its tickers is held back as suspect."
              runbook: docs/runbook.md#rebalancerpricessuspect

  - name: a held fetch and a doubt fire at once
    interval: 1m
    input_series:
      - {series: 'rebalancer_fetch_held{portfolio="core"}', values: 0 1}
      - {series: 'rebalancer_doubts{portfolio="core"}', values: 0 2}
    alert_rule_test:
      - {alertname: RebalancerFetchHeld, eval_time: 0m, exp_alerts: []}
      - {alertname: RebalancerInDoubt, eval_time: 0m, exp_alerts: []}
      - alertname: RebalancerFetchHeld
        eval_time: 1m
        exp_alerts:
          - exp_labels: {portfolio: core, severity: warning}
            exp_annotations:
              summary: "core: the last fetch was not believed, and nothing is rebalanced."
              runbook: docs/runbook.md#rebalancerfetchheld
      - alertname: RebalancerInDoubt
        eval_time: 1m
        exp_alerts:
          - exp_labels: {portfolio: core, severity: warning}
            exp_annotations:
              summary: "core: its positions or its proposal rest on unconfirmed evidence."
              runbook: docs/runbook.md#rebalancerindoubt

  - name: accounts get time to trade, to send a statement and to mend one
    interval: 1m
    input_series:
      - {series: 'rebalancer_accounts_off_targets{portfolio="core"}', values: 3x70}
      - {series: 'rebalancer_accounts_off_targets_timestamp_seconds{portfolio="core"}', values: -862200x70}
      - {series: 'rebalancer_accounts_confirmed_timestamp_seconds{portfolio="core"}', values: -3972600x70}
      - {series: 'rebalancer_accounts_blocked{portfolio="core"}', values: 2x70}
    alert_rule_test:
      - {alertname: RebalancerAccountsOffTargets, eval_time: 29m, exp_alerts: []}
      - {alertname: RebalancerAccountsUnconfirmed, eval_time: 29m, exp_alerts: []}
      - {alertname: RebalancerAccountsBlocked, eval_time: 59m, exp_alerts: []}
      - alertname: RebalancerAccountsOffTargets
        eval_time: 31m
        exp_alerts:
          - exp_labels: {portfolio: core, severity: warning}
            exp_annotations:
              summary: "core: 3 of its accounts are off their targets, at least one for over 10 days."
              runbook: docs/runbook.md#rebalanceraccountsofftargets
      - alertname: RebalancerAccountsUnconfirmed
        eval_time: 31m
        exp_alerts:
          - exp_labels: {portfolio: core, severity: warning}
            exp_annotations:
              summary: "core: one of its accounts has had no import for 46 days."
              runbook: docs/runbook.md#rebalanceraccountsunconfirmed
      - alertname: RebalancerAccountsBlocked
        eval_time: 61m
        exp_alerts:
          - exp_labels: {portfolio: core, severity: warning}
            exp_annotations:
              summary: "core: 2 of its accounts can get no orders."
              runbook: docs/runbook.md#rebalanceraccountsblocked

  - name: a receiver gets half an hour to come back
    interval: 1m
    input_series:
      - {series: 'rebalancer_notifications_undelivered{portfolio="core"}', values: 2x40}
      - {series: 'rebalancer_notifications_undelivered_timestamp_seconds{portfolio="core"}', values: 0x40}
    alert_rule_test:
      - {alertname: RebalancerNotificationsUndelivered, eval_time: 30m, exp_alerts: []}
      - alertname: RebalancerNotificationsUndelivered
        eval_time: 31m
        exp_alerts:
          - exp_labels: {portfolio: core, severity: warning}
            exp_annotations:
              summary: "core: 2 of its notifications wait, at least one for over 30 minutes."
              runbook: docs/runbook.md#rebalancernotificationsundelivered

  - name: a restatement of over a tenth of a percent is announced for six hours
    interval: 1m
    input_series:
      - {series: 'rebalancer_restatement{portfolio="core"}', values: -0.02x400}
      - {series: 'rebalancer_restatement{portfolio="small"}', values: 0.0009x400}
      - {series: 'rebalancer_restatement_timestamp_seconds{portfolio="core"}', values: 0x400}
      - {series: 'rebalancer_restatement_timestamp_seconds{portfolio="small"}', values: 0x400}
    alert_rule_test:
      - alertname: RebalancerRecordRestated
        eval_time: 359m
        exp_alerts:
          - exp_labels: {portfolio: core, severity: info}
            exp_annotations:
              summary: "core: its track record was restated by 2%."
              runbook: docs/runbook.md#rebalancerrecordrestated
      - {alertname: RebalancerRecordRestated, eval_time: 361m, exp_alerts: []}

  - name: a proposal fires at once
    interval: 1m
    input_series:
      - {series: 'rebalancer_proposal_waiting{portfolio="core"}', values: 0 1}
    alert_rule_test:
      - {alertname: RebalancerProposalWaiting, eval_time: 0m, exp_alerts: []}
      - alertname: RebalancerProposalWaiting
        eval_time: 1m
        exp_alerts:
          - exp_labels: {portfolio: core, severity: warning}
            exp_annotations:
              summary: "core: a decision awaits approval."
              runbook: docs/runbook.md#rebalancerproposalwaiting

  - name: a freeze fires only when it stops a rebalance
    interval: 1m
    input_series:
      - {series: 'rebalancer_frozen{portfolio="core"}', values: 1 1}
      - {series: 'rebalancer_last_run_outcome{portfolio="core",outcome="frozen"}', values: 0 1}
    alert_rule_test:
      - {alertname: RebalancerFrozenWhileDue, eval_time: 0m, exp_alerts: []}
      - alertname: RebalancerFrozenWhileDue
        eval_time: 1m
        exp_alerts:
          - exp_labels: {portfolio: core, outcome: frozen, severity: warning}
            exp_annotations:
              summary: "core: a rebalance is due, and a freeze stops it."
              runbook: docs/runbook.md#rebalancerfrozenwhiledue

  - name: each decision gets its notice, and an old one none
    interval: 1m
    input_series:
      - {series: 'rebalancer_decision_id{portfolio="core"}', values: 7x9 1234567x400}
      - {series: 'rebalancer_published_timestamp_seconds{portfolio="core"}', values: 0x9 600x400}
    alert_rule_test:
      - alertname: RebalancerTargetsPublished
        eval_time: 1m
        exp_alerts:
          - exp_labels: {portfolio: core, decision: 7, severity: info}
            exp_annotations:
              summary: "core: decision 7 published new targets."
              runbook: docs/runbook.md#rebalancertargetspublished
      - alertname: RebalancerTargetsPublished
        eval_time: 20m
        exp_alerts:
          - exp_labels: {portfolio: core, decision: 1234567, severity: info}
            exp_annotations:
              summary: "core: decision 1234567 published new targets."
              runbook: docs/runbook.md#rebalancertargetspublished
      - {alertname: RebalancerTargetsPublished, eval_time: 6h30m, exp_alerts: []}

  - name: risk fires above twice its forecast, over 21 days only
    interval: 1m
    input_series:
      - {series: 'rebalancer_forecast_error{portfolio="core",window="21"}', values: 0.99 1.25}
      - {series: 'rebalancer_forecast_error{portfolio="core",window="63"}', values: 2 2}
    alert_rule_test:
      - {alertname: RebalancerRiskAboveForecast, eval_time: 0m, exp_alerts: []}
      - alertname: RebalancerRiskAboveForecast
        eval_time: 1m
        exp_alerts:
          - exp_labels: {portfolio: core, window: 21, severity: warning}
            exp_annotations:
              summary: "core: risk over 21 days is 125% above forecast."
              runbook: docs/runbook.md#rebalancerriskaboveforecast

  - name: a market-neutral book's risk fires half above its forecast
    interval: 1m
    input_series:
      - {series: 'rebalancer_forecast_error{portfolio="hedged",window="21"}', values: 0.49 0.6}
      - {series: 'rebalancer_portfolio_info{portfolio="hedged",mandate="market_neutral"}', values: 1 1}
      - {series: 'rebalancer_forecast_error{portfolio="core",window="21"}', values: 0.49 0.6}
      - {series: 'rebalancer_portfolio_info{portfolio="core",mandate="long_only"}', values: 1 1}
    alert_rule_test:
      - {alertname: RebalancerRiskAboveForecast, eval_time: 0m, exp_alerts: []}
      - alertname: RebalancerRiskAboveForecast
        eval_time: 1m
        exp_alerts:
          - exp_labels: {portfolio: hedged, window: 21, severity: warning}
            exp_annotations:
              summary: "hedged: risk over 21 days is 60% above forecast."
              runbook: docs/runbook.md#rebalancerriskaboveforecast

  - name: risk fires above its target, as realised over a quarter or as forecast
    interval: 1m
    input_series:
      - {series: 'rebalancer_risk_target{portfolio="stormy"}', values: 0.1 0.1}
      - {series: 'rebalancer_realized_risk{portfolio="stormy",window="63"}', values: 0.13 0.15}
      - {series: 'rebalancer_realized_risk{portfolio="stormy",window="21"}', values: 0.3 0.3}
      - {series: 'rebalancer_forecast_risk{portfolio="stormy"}', values: 0.1 0.11}
      - {series: 'rebalancer_risk_target{portfolio="locked"}', values: 0.1 0.1}
      - {series: 'rebalancer_forecast_risk{portfolio="locked"}', values: 0.1 0.12}
      - {series: 'rebalancer_forecast_risk{portfolio="untargeted"}', values: 0.5 0.5}
    alert_rule_test:
      - {alertname: RebalancerRiskAboveTarget, eval_time: 0m, exp_alerts: []}
      - alertname: RebalancerRiskAboveTarget
        eval_time: 1m
        exp_alerts:
          - exp_labels: {portfolio: stormy, severity: warning}
            exp_annotations:
              summary: "stormy: its risk is 150% of risk_target."
              runbook: docs/runbook.md#rebalancerriskabovetarget
          - exp_labels: {portfolio: locked, severity: warning}
            exp_annotations:
              summary: "locked: its risk is 120% of risk_target."
              runbook: docs/runbook.md#rebalancerriskabovetarget

  - name: tracking error fires far above its forecast or its limit, unless it is tiny
    interval: 1m
    input_series:
      - {series: 'rebalancer_tracking_error{portfolio="sampled",window="63"}', values: 0.014 0.02}
      - {series: 'rebalancer_expected_tracking_error{portfolio="sampled",window="63"}', values: 0.01 0.01}
      - {series: 'rebalancer_expected_tracking_error{portfolio="sampled",window="21"}', values: 0.001 0.001}
      - {series: 'rebalancer_tracking_error{portfolio="limited",window="63"}', values: 0.026 0.03}
      - {series: 'rebalancer_expected_tracking_error{portfolio="limited",window="63"}', values: 0.025 0.025}
      - {series: 'rebalancer_max_tracking_error{portfolio="limited"}', values: 0.02 0.02}
      - {series: 'rebalancer_tracking_error{portfolio="whole",window="63"}', values: 0.001 0.001}
      - {series: 'rebalancer_expected_tracking_error{portfolio="whole",window="63"}', values: 0 0}
    alert_rule_test:
      - {alertname: RebalancerTrackingErrorHigh, eval_time: 0m, exp_alerts: []}
      - alertname: RebalancerTrackingErrorHigh
        eval_time: 1m
        exp_alerts:
          - exp_labels: {portfolio: sampled, severity: warning}
            exp_annotations:
              summary: "sampled: tracking error over 63 days is 2%, far above its forecast or limit."
              runbook: docs/runbook.md#rebalancertrackingerrorhigh
          - exp_labels: {portfolio: limited, severity: warning}
            exp_annotations:
              summary: "limited: tracking error over 63 days is 3%, far above its forecast or limit."
              runbook: docs/runbook.md#rebalancertrackingerrorhigh

  - name: risk fires far below its target, unless that is only a ceiling
    interval: 1m
    input_series:
      - {series: 'rebalancer_risk_target{portfolio="quiet"}', values: 0.1 0.1}
      - {series: 'rebalancer_portfolio_info{portfolio="quiet",mandate="long_short",objective="max_return"}', values: 1 1}
      - {series: 'rebalancer_risk_target{portfolio="small"}', values: 0.1 0.1}
      - {series: 'rebalancer_portfolio_info{portfolio="small",mandate="market_neutral",objective="mean_variance"}', values: 1 1}
      - {series: 'rebalancer_risk_target{portfolio="capped"}', values: 0.1 0.1}
      - {series: 'rebalancer_portfolio_info{portfolio="capped",mandate="long_only",objective="min_variance"}', values: 1 1}
      - {series: 'rebalancer_realized_risk{portfolio="quiet",window="63"}', values: 0.06 0.04}
      - {series: 'rebalancer_forecast_risk{portfolio="quiet"}', values: 0.1 0.1}
      - {series: 'rebalancer_forecast_risk{portfolio="small"}', values: 0.07 0.02}
      - {series: 'rebalancer_forecast_risk{portfolio="capped"}', values: 0.02 0.02}
    alert_rule_test:
      - {alertname: RebalancerRiskFarBelowTarget, eval_time: 0m, exp_alerts: []}
      - alertname: RebalancerRiskFarBelowTarget
        eval_time: 1m
        exp_alerts:
          - exp_labels: {portfolio: quiet, severity: warning}
            exp_annotations:
              summary: "quiet: its risk is only 40% of risk_target."
              runbook: docs/runbook.md#rebalancerriskfarbelowtarget
          - exp_labels: {portfolio: small, severity: warning}
            exp_annotations:
              summary: "small: its risk is only 20% of risk_target."
              runbook: docs/runbook.md#rebalancerriskfarbelowtarget

  - name: turnover spikes against its own past, for a day
    interval: 5m
    input_series:
      - {series: 'rebalancer_turnover{portfolio="core"}', values: 0.3x300}
      - {series: 'rebalancer_usual_turnover{portfolio="core"}', values: 0.1x300}
      - {series: 'rebalancer_first_purchase{portfolio="core"}', values: 0x300}
      - {series: 'rebalancer_published_timestamp_seconds{portfolio="core"}', values: 0x300}
      - {series: 'rebalancer_turnover{portfolio="busy"}', values: 0.45x300}
      - {series: 'rebalancer_usual_turnover{portfolio="busy"}', values: 0.4x300}
      - {series: 'rebalancer_first_purchase{portfolio="busy"}', values: 0x300}
      - {series: 'rebalancer_published_timestamp_seconds{portfolio="busy"}', values: 0x300}
      - {series: 'rebalancer_turnover{portfolio="tiny"}', values: 0.06x300}
      - {series: 'rebalancer_usual_turnover{portfolio="tiny"}', values: 0.01x300}
      - {series: 'rebalancer_first_purchase{portfolio="tiny"}', values: 0x300}
      - {series: 'rebalancer_published_timestamp_seconds{portfolio="tiny"}', values: 0x300}
      - {series: 'rebalancer_turnover{portfolio="new"}', values: 0.9x300}
      - {series: 'rebalancer_first_purchase{portfolio="new"}', values: 1x300}
      - {series: 'rebalancer_published_timestamp_seconds{portfolio="new"}', values: 0x300}
      - {series: 'rebalancer_turnover{portfolio="second"}', values: 0.6x300}
      - {series: 'rebalancer_first_purchase{portfolio="second"}', values: 0x300}
      - {series: 'rebalancer_published_timestamp_seconds{portfolio="second"}', values: 0x300}
      - {series: 'rebalancer_turnover{portfolio="calm_second"}', values: 0.3x300}
      - {series: 'rebalancer_first_purchase{portfolio="calm_second"}', values: 0x300}
      - {series: 'rebalancer_published_timestamp_seconds{portfolio="calm_second"}', values: 0x300}
    alert_rule_test:
      - alertname: RebalancerTurnoverSpike
        eval_time: 1h
        exp_alerts:
          - exp_labels: {portfolio: core, severity: warning}
            exp_annotations:
              summary: "core: the new targets turn over 30%, far more than usual."
              runbook: docs/runbook.md#rebalancerturnoverspike
          - exp_labels: {portfolio: second, severity: warning}
            exp_annotations:
              summary: "second: the new targets turn over 60%, far more than usual."
              runbook: docs/runbook.md#rebalancerturnoverspike
      - {alertname: RebalancerTurnoverSpike, eval_time: 24h10m, exp_alerts: []}

  - name: each limit has its own tolerance
    interval: 1m
    input_series:
      - {series: 'rebalancer_limit_excess{portfolio="core",limit="position"}', values: 0.019 0.03}
      - {series: 'rebalancer_limit_excess{portfolio="core",limit="group"}', values: 0.04 0.06}
      - {series: 'rebalancer_limit_excess{portfolio="core",limit="net"}', values: 0.09 0.11}
      - {series: 'rebalancer_limit_excess{portfolio="core",limit="beta"}', values: 0.14 0.2}
      - {series: 'rebalancer_limit_excess{portfolio="core",limit="gross"}', values: 0.24 0.3}
    alert_rule_test:
      - {alertname: RebalancerMandateBreached, eval_time: 0m, exp_alerts: []}
      - alertname: RebalancerMandateBreached
        eval_time: 1m
        exp_alerts:
          - exp_labels: {portfolio: core, limit: position, severity: warning}
            exp_annotations:
              summary: "core: the position limit is exceeded by 0.030."
              runbook: docs/runbook.md#rebalancermandatebreached
          - exp_labels: {portfolio: core, limit: group, severity: warning}
            exp_annotations:
              summary: "core: the group limit is exceeded by 0.060."
              runbook: docs/runbook.md#rebalancermandatebreached
          - exp_labels: {portfolio: core, limit: net, severity: warning}
            exp_annotations:
              summary: "core: the net limit is exceeded by 0.110."
              runbook: docs/runbook.md#rebalancermandatebreached
          - exp_labels: {portfolio: core, limit: beta, severity: warning}
            exp_annotations:
              summary: "core: the beta limit is exceeded by 0.200."
              runbook: docs/runbook.md#rebalancermandatebreached
          - exp_labels: {portfolio: core, limit: gross, severity: warning}
            exp_annotations:
              summary: "core: the gross limit is exceeded by 0.300."
              runbook: docs/runbook.md#rebalancermandatebreached

  - name: a drawdown fires beyond a fifth
    interval: 1m
    input_series:
      - {series: 'rebalancer_drawdown{portfolio="core"}', values: 0.19 0.25}
    alert_rule_test:
      - {alertname: RebalancerDrawdown, eval_time: 0m, exp_alerts: []}
      - alertname: RebalancerDrawdown
        eval_time: 1m
        exp_alerts:
          - exp_labels: {portfolio: core, severity: warning}
            exp_annotations:
              summary: "core: its value is 25% below its peak."
              runbook: docs/runbook.md#rebalancerdrawdown
