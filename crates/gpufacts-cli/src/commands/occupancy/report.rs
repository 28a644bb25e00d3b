//! The answer for each case, as a table or as JSON.

use gpufacts::{
    Error,
    occupancy::{Advice, Budget, Launch, Occupancy},
};
use serde_json::{Value as Json, json};

use super::{Args, cases::Case};
use crate::render::{
    table::{self, Column, Fit},
    text::safe,
};

const LONGEST_NAME: usize = 60;

pub struct Row {
    pub case: Case,
    pub result: Occupancy,
    advice: Option<Advice>,
    launch: Option<Launch>,
    /// An error says what else rules the wanted occupancy out.
    budget: Option<Result<Budget, Error>>,
}

impl Row {
    pub fn new(case: Case, args: &Args) -> Result<Self, Error> {
        let (model, kernel) = (case.model, case.kernel);
        let result = model.occupancy(&kernel)?;
        let items = args.items.filter(|_| result.blocks_per_unit() > 0);
        Ok(Self {
            advice: model.advice(&kernel)?,
            launch: items.map(|items| result.launch(items.get())).transpose()?,
            budget: args.budget.map(|percent| model.budget(&kernel, f64::from(percent) / 100.0)),
            case,
            result,
        })
    }

    fn name(&self) -> Option<String> {
        let name = safe(self.case.name.as_ref()?);
        Some(console::truncate_str(&name, LONGEST_NAME, "…").into_owned())
    }

    pub fn title(&self) -> String {
        self.name().map(|name| name + " on ").unwrap_or_default() + &self.case.model.name()
    }

    fn limits(&self) -> Vec<&'static str> {
        self.result.limited_by().map(|resource| resource.as_str()).collect()
    }

    pub fn to_json(&self) -> Json {
        let (result, kernel) = (&self.result, &self.case.kernel);
        let budget = self.budget.as_ref().and_then(|budget| budget.as_ref().ok());
        json!({
            "kernel": self.case.name,
            "arch": self.case.model.name(),
            "unit": result.unit(),
            "registers": kernel.get_registers(),
            "block": result.block(),
            "static_shared": kernel.get_static_shared(),
            "dynamic_shared": kernel.get_dynamic_shared(),
            "barriers": kernel.get_barriers(),
            "blocks_per_unit": result.blocks_per_unit(),
            "warps_per_unit": result.warps_per_unit(),
            "occupancy": result.occupancy(),
            "limited_by": self.limits(),
            "waves_per_simd": result.waves_per_simd(),
            "reason": result.excess().map(|excess| excess.to_string()),
            "advice": self.advice.map(|advice| advice.to_string()),
            "resident_grid": result.resident_grid(),
            "launch": self.launch.map(|launch| json!({
                "grid": launch.grid(), "waves": launch.waves(), "tail": launch.tail(),
            })),
            "budget": budget.map(|budget| json!({
                "registers": budget.registers(), "shared": budget.shared(),
            })),
        })
    }

    fn remarks(&self) -> impl Iterator<Item = String> {
        let budget = self.budget.as_ref().map(|budget| match budget {
            Ok(budget) => format!(
                "the budget is {} registers and {} bytes of shared memory",
                budget.registers(),
                budget.shared().get()
            ),
            Err(why) => why.to_string(),
        });
        let excess = self.result.excess().map(|excess| format!("cannot launch: {excess}"));
        [excess, self.advice.map(|advice| advice.to_string()), budget].into_iter().flatten()
    }
}

pub fn text(rows: &[Row], width: Option<u16>) -> String {
    let column = |header, fit, cell: fn(&Row) -> Option<String>| {
        Column::new(header, fit, rows.iter().map(cell).collect())
    };
    let number = |header, fit, cell: fn(&Row) -> Option<u64>| {
        let cells = rows.iter().map(|row| Some(cell(row)?.to_string()));
        Column::new(header, fit, cells.collect()).right_aligned()
    };
    let columns = vec![
        column("Kernel", Fit::Shorten, Row::name),
        column("Arch", Fit::Always, |row| Some(row.case.model.name())),
        number("Regs", Fit::Optional(3), |row| Some(row.case.kernel.get_registers().into())),
        number("Shared", Fit::Optional(2), |row| Some(row.case.kernel.get_shared().get())),
        number("Block", Fit::Important(1), |row| Some(row.result.block().into())),
        column("Blocks", Fit::Always, |row| {
            Some(format!(
                "{}/{}",
                row.result.blocks_per_unit(),
                row.result.unit().as_str().to_uppercase()
            ))
        })
        .right_aligned(),
        number("Warps", Fit::Optional(1), |row| Some(row.result.warps_per_unit().into())),
        number("Waves/SIMD", Fit::Optional(4), |row| row.result.waves_per_simd().map(u64::from)),
        column("Occupancy", Fit::Always, |row| {
            Some(format!("{:.0}%", row.result.occupancy() * 100.0))
        })
        .right_aligned(),
        column("Limited by", Fit::Important(0), |row| Some(row.limits().join(", "))),
        number("Resident", Fit::Optional(0), |row| row.result.resident_grid()),
        number("Grid", Fit::Important(2), |row| Some(row.launch?.grid())),
        number("Waves", Fit::Optional(6), |row| row.launch?.waves()),
        number("Tail", Fit::Optional(5), |row| row.launch?.tail()),
    ];
    let remarks =
        rows.iter().flat_map(|row| row.remarks().map(|text| vec![row.title(), safe(text)]));
    let remarks: Vec<_> = remarks.collect();
    let table = table::fitted(columns, width);
    if remarks.is_empty() { table } else { table + "\n" + &table::wrapped(remarks, 0, width) }
}
