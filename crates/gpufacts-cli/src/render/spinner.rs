//! Names the drivers that keep the user waiting.

use std::{
    io::{self, IsTerminal},
    sync::Mutex,
};

use gpufacts::Origin;
use indicatif::{ProgressBar, ProgressStyle};

use super::text::safe;

/// The callback for `Discovery::on_wait`. It makes the spinner on first use.
pub fn on_wait() -> impl Fn(&[Origin]) + Send + Sync + 'static {
    let spinner = Mutex::new(None::<ProgressBar>);
    move |pending| {
        let Ok(mut spinner) = spinner.lock() else { return };
        if pending.is_empty() {
            if let Some(spinner) = spinner.take() {
                spinner.finish_and_clear();
            }
        } else if io::stderr().is_terminal() {
            let names: Vec<String> = pending.iter().map(safe).collect();
            let spinner = spinner.get_or_insert_with(new_spinner);
            spinner.set_message(format!("waiting for {}", names.join(", ")));
            spinner.tick();
        }
    }
}

fn new_spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner:.cyan} {wide_msg}");
    ProgressBar::new_spinner().with_style(style.expect("the template is well formed"))
}
