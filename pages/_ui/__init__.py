"""What the pages share: router, view layout, controls, player, charts and theme."""
