"""The views of the race page. They share their controls, so a race carries across them."""
