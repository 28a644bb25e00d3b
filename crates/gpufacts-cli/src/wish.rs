//! The arguments with which `select` and `run` say what they want.

use std::num::NonZeroUsize;

use gpufacts::select::{Order, Selector};

use crate::exit::Failure;

#[derive(clap::Args)]
pub struct Wish {
    /// How many GPUs or partitions
    #[arg(short = 'n', long, value_name = "N", default_value = "1")]
    count: NonZeroUsize,

    /// A filter, or a SYCL filter string such as level_zero:gpu
    #[arg(long = "where", value_name = "EXPR")]
    conditions: Vec<String>,

    /// Properties to rank by, as in 'temperature, memory.total desc' [default: discrete first,
    /// then the best-linked set, then the most free memory]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    order: Option<Order>,
}

impl Wish {
    pub fn selector(&self) -> Result<Selector, Failure> {
        let selector =
            Selector::new().count(self.count.get()).order(self.order.clone().unwrap_or_default());
        Ok(self.conditions.iter().try_fold(selector, |selector, text| selector.matching(text))?)
    }
}
