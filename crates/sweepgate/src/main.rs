use std::process::ExitCode;

use sweepgate_models::{career, coin, dungeon, encounters, survival, towers, zombies};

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
