"""Descent Lab's entry point: `streamlit run app.py`."""

from pages._ui.router import main

if __name__ == "__main__":
    main()
