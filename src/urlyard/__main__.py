from urlyard.cli.main import main

main()
