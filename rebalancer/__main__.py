from rebalancer.cli.main import main

main()
