from nsmt_assets.cli.main import main

main()
