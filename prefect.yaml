# For a team that already has a work pool. docs/deployment.md has the steps:
#   REBALANCER_WORK_POOL=NAME prefect --no-prompt deploy --all
name: rebalancer

# Workers have Rebalancer installed, so no code is pulled. Prefect imports from the folder named here before
# any other, so it must hold no Python. Each flow then enters the worker's REBALANCER_FOLDER by itself.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: /

definitions:
  work_pool: &work_pool
    name: "{{ $REBALANCER_WORK_POOL }}"

deployments:
  # Repeat this entry for each exchange: run_delay_minutes after its close, and again three hours later.
  - name: XNYS
    entrypoint: flows.daily.daily_job
    parameters: {calendar: XNYS}
    schedules:
      - {cron: "0 17 * * *", timezone: America/New_York}
      - {cron: "0 20 * * *", timezone: America/New_York}
    tags: [rebalancer]
    work_pool: *work_pool

  # To spread an exchange's portfolios over the pool, add to its parameters above:
  #   workers: 4, share_deployment: daily-share/share
  - name: share
    entrypoint: flows.share.daily_share
    tags: [rebalancer]
    work_pool: *work_pool

  - name: manual
    entrypoint: flows.manual.manual_rebalance
    tags: [rebalancer]
    work_pool: *work_pool

  - name: comparison
    entrypoint: flows.compare.compare
    tags: [rebalancer]
    work_pool: *work_pool
