"""`unstuck web`: a client of the shared server that shows its cards to paired browsers."""
