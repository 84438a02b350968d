"""app.py, away from the pages/ folder that AppTest would otherwise route by."""

from pages._ui import shell

shell.run()
