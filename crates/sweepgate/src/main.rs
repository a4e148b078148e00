use std::process::ExitCode;

use sweepgate_models::{career, coin, dungeon, encounters, survival, towers, zombies};

/// musl's own allocator has one lock, on which parallel runs would queue.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    sweepgate::App::new()
        .model(coin::Coin)
        .model(survival::Survival)
        .model(career::Career)
        .model(towers::Towers)
        .model(dungeon::Dungeon)
        .model(encounters::Encounters)
        .model(zombies::Zombies)
        .main()
}
