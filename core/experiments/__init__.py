"""What the pages compute: frozen settings in, a result out."""
