//! `gpufacts query`.

use std::{
    io,
    num::NonZeroU64,
    thread,
    time::{Duration, Instant},
};

use gpufacts::{Filter, Gpu, Machine, Property, Reason, Unknown, Value};

use crate::{
    exit::{Exit, Failure, Outcome},
    options::{self, Options},
    render::{csv, json, output, sources},
};

/// Print chosen properties as CSV or JSON
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gpufacts query name,memory.free,arch.target
  gpufacts query uuid --where 'memory.free >= 20GiB and bf16' --no-header
  gpufacts query index,temperature --every 1s --json")]
pub struct Args {
    /// Names, separated by commas; `gpufacts props` lists them
    #[arg(required = true)]
    properties: Vec<String>,

    /// Keep only the GPUs that pass this filter
    #[arg(long = "where", value_name = "EXPR")]
    filter: Option<String>,

    /// Ask every source, and add software and display-only devices
    #[arg(long)]
    all: bool,

    /// Give partitions in place of their GPU
    #[arg(long)]
    partitions: bool,

    /// Ask again at this interval, such as 1s or 500ms
    #[arg(long, value_name = "TIME", value_parser = options::duration)]
    every: Option<Duration>,

    /// Stop after asking this many times
    #[arg(long, value_name = "N", requires = "every")]
    count: Option<NonZeroU64>,

    /// Leave out the CSV header
    #[arg(long)]
    no_header: bool,
}

struct Query {
    args: Args,
    /// Each property with its name as typed, which may be an alias.
    columns: Vec<(String, Property)>,
    filter: Option<Filter>,
}

type Row<'a> = Vec<Result<&'a Value, Unknown>>;

pub fn run(args: Args, options: &Options) -> Outcome {
    let filter = args.filter.as_deref().map(str::parse).transpose()?;
    let query = Query { columns: columns(&args.properties)?, filter, args };
    let subject = options.ask_for(query.needs(), query.args.all)?;
    let mut last_remarks = String::new();
    let mut round = 0;
    loop {
        let started = Instant::now();
        let machine = subject.machine();
        let rows = query.rows(&machine);
        let exit = exit(&machine, &rows);
        if options.json {
            query.print_json(rows)?;
        } else {
            query.print_csv(rows, round == 0 && !query.args.no_header)?;
        }
        let remarks = sources::remarks(&machine);
        if remarks != last_remarks {
            output::note(&remarks);
            last_remarks = remarks;
        }
        round += 1;
        match query.args.every {
            Some(every) if query.args.count.is_none_or(|count| round < count.get()) => {
                thread::sleep(every.saturating_sub(started.elapsed()));
            }
            _ => return Ok(exit),
        }
    }
}

fn columns(arguments: &[String]) -> Result<Vec<(String, Property)>, Failure> {
    let names =
        arguments.iter().flat_map(|list| list.split(|c: char| c == ',' || c.is_whitespace()));
    let columns = names
        .filter(|name| !name.is_empty())
        .map(|name| Ok((name.to_ascii_lowercase(), name.parse()?)))
        .collect::<Result<Vec<_>, Failure>>()?;
    if columns.is_empty() {
        return Err(Failure::Input(
            "name at least one property; `gpufacts props` lists them".into(),
        ));
    }
    Ok(columns)
}

fn exit(machine: &Machine, rows: &[Row]) -> Exit {
    let mut values = rows.iter().flatten();
    if rows.is_empty() {
        sources::exit(machine, false)
    } else if values.all(|value| value.as_ref().is_err_and(|why| why.reason() == Reason::Failed)) {
        Exit::CouldNotTell
    } else {
        Exit::Answered
    }
}

impl Query {
    fn properties(&self) -> impl Iterator<Item = Property> {
        self.columns.iter().map(|column| column.1)
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.0.as_str())
    }

    fn needs(&self) -> impl Iterator<Item = Property> {
        self.properties()
            .chain(self.filter.iter().flat_map(Filter::properties))
            .chain(self.args.partitions.then_some(Property::PARTITION_COUNT))
    }

    fn rows<'a>(&self, machine: &'a Machine) -> Vec<Row<'a>> {
        let devices = if self.args.all { machine.devices() } else { machine.gpus() };
        let parts =
            if self.args.partitions { Gpu::partitions_or_self } else { std::slice::from_ref };
        let mut gpus = devices
            .iter()
            .flat_map(parts)
            .filter(|gpu| self.filter.as_ref().is_none_or(|filter| filter.matches(gpu)));
        if !self.properties().all(Property::is_of_machine) {
            gpus.map(|gpu| self.properties().map(|property| gpu.get(property)).collect()).collect()
        } else if self.filter.is_none() || gpus.next().is_some() {
            vec![self.properties().map(|property| machine.get(property)).collect()]
        } else {
            Vec::new()
        }
    }

    fn print_json(&self, rows: Vec<Row>) -> io::Result<()> {
        let array = rows.into_iter().map(|row| json::flat(self.names().zip(row))).collect();
        if self.args.every.is_some() { json::print_line(&array) } else { json::print(&array) }
    }

    fn print_csv(&self, rows: Vec<Row>, with_header: bool) -> io::Result<()> {
        let header = with_header.then(|| self.names().map(str::to_owned).collect());
        let fields = |row: Row| row.into_iter().map(|value| csv::field(value.ok())).collect();
        csv::print(header.into_iter().chain(rows.into_iter().map(fields)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_as_people_type_them() {
        let typed = ["Name, compute_cap,".to_owned(), "uuid".to_owned()];
        let expected = [
            ("name".to_owned(), Property::NAME),
            ("compute_cap".to_owned(), Property::CUDA_COMPUTE_CAPABILITY),
            ("uuid".to_owned(), Property::UUID),
        ];
        assert_eq!(columns(&typed).unwrap(), expected);
        assert!(columns(&[" , ".to_owned()]).is_err());
    }
}
