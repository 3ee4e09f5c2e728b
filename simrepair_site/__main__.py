from simrepair_site.cli import main

raise SystemExit(main())
