"""The app's navigation. Start it with `make run`, `graphbuilder` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from components.canvas_bridge import ROUTE
from components.desk import begin_run
from components.look import dress
from components.services import known_hosts_only, lifespan


def main() -> None:
    dress()
    pages = [
        st.Page("pages/start.py", title="Start", icon=":material/home:"),
        st.Page("pages/data.py", title="Data", icon=":material/table:"),
        st.Page("pages/build.py", title="Build", icon=":material/account_tree:"),
        st.Page("pages/results.py", title="Results", icon=":material/monitoring:"),
        st.Page("pages/sweep.py", title="Sweep", icon=":material/experiment:"),
        st.Page("pages/predict.py", title="Predict", icon=":material/online_prediction:"),
    ]
    page = st.navigation(pages, position="top")
    begin_run()
    page.run()


app = st.App(main, lifespan=lifespan, routes=[ROUTE], middleware=[Middleware(known_hosts_only)])
