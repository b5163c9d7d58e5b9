//! Effects under Bevy's own mechanisms, and among the rest of a game.

mod assets;
mod budgets;
mod disabling;
mod prewarm;
mod saving;
mod swapping;
