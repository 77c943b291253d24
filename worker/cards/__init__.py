"""What a reader sees of an event or story. `maker.CardMaker` is the way in."""
