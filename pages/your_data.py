from pages._ui.router import main


def page() -> None:
    from pages._your_data.layout import show

    show()


if __name__ == "__main__":
    main()
