from pages._ui.router import main
from pages._ui.view import show_views

VIEWS = {
    "Fit": "fitting",
    "Remedies": "remedies",
    "Bias–variance": "bias_variance",
    "Outlier": "outlier",
    "Double descent": "double_descent",
    "Degree × λ": "degree_map",
}


def page() -> None:
    show_views("pages._overfitting", VIEWS)


if __name__ == "__main__":
    main()
