//! Effects under Bevy's own mechanisms, and among the rest of a game.
