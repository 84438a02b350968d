"""The dashboard's entry point, for `streamlit run` and Community Cloud."""

from pages._ui import shell

shell.run()
