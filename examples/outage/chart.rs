//! Draws the load of each run, all to one scale.

use crate::simulation::{CAPACITY, CLIENTS, OUTAGE, Run, SECONDS};

fn peak(run: &Run) -> u32 {
    run.load.into_iter().max().unwrap_or(0)
}

fn top(runs: &[Run]) -> u32 {
    runs.iter().map(peak).max().unwrap_or(0).next_multiple_of(CAPACITY)
}

fn setting() -> String {
    let (from, to) = (OUTAGE.start, OUTAGE.end);
    format!(
        "{CLIENTS} clients; the server takes {CAPACITY} requests/s and is down from {from} s to {to} s"
    )
}

fn summary(run: &Run) -> String {
    let recovery =
        run.recovered_at().map_or("still refusing".into(), |at| format!("recovered at {at} s"));
    let refused = run.load.iter().sum::<u32>() - run.served.iter().sum::<u32>();
    format!(
        "{}: peak {}/s, {refused} refused, {} calls gave up, {recovery}",
        run.name,
        peak(run),
        run.given_up
    )
}

pub fn text(runs: &[Run]) -> String {
    const ROWS: u32 = 10;
    let step = top(runs) / ROWS;
    let mut lines = vec![setting(), "Requests per second: █ served, ░ refused".to_owned()];
    for run in runs {
        lines.extend([String::new(), summary(run)]);
        for row in (0..ROWS).rev() {
            let middle = row * step + step / 4;
            let cells = run.load.iter().zip(run.served).map(|(&load, served)| match middle {
                _ if served > middle => '█',
                _ if load > middle => '░',
                _ => ' ',
            });
            lines.push(format!(
                "{:>6} │{}",
                (row + 1) * step,
                cells.collect::<String>().trim_end()
            ));
        }
        let ticks: Vec<_> =
            (0..SECONDS).step_by(10).map(|at| format!("{:<10}", format!("{at} s"))).collect();
        lines.push(format!("{:8}{}", "", ticks.concat().trim_end()));
    }
    lines.join("\n") + "\n"
}

pub fn svg(runs: &[Run]) -> String {
    const PLOT: u32 = 120;
    const PANEL: u32 = 175;
    let x = |second: usize| 55 + second * 8;
    let label = |x: usize, y: u32, text: &str| format!(r#"<text x="{x}" y="{y}">{text}</text>"#);
    let top = top(runs);
    let mut shapes =
        vec![label(x(0), 20, &format!("{}. Blue is served, orange refused.", setting()))];
    let mut base = 0;
    for run in runs {
        base += PANEL;
        let y = |requests: u32| base - requests * PLOT / top;
        shapes.push(label(x(0), base - PLOT - 8, &summary(run)));
        for (series, colour) in [(run.load, "#e69f00"), (run.served, "#0072b2")] {
            let bars =
                series.iter().enumerate().map(|(at, &n)| format!("M{} {base}V{}", x(at) + 4, y(n)));
            let path: String = bars.collect();
            shapes.push(format!(r#"<path d="{path}" stroke="{colour}" stroke-width="7"/>"#));
        }
        let line = format!("M{} {}H{}", x(0), y(CAPACITY), x(SECONDS));
        shapes.push(format!(r#"<path d="{line}" stroke="gray" stroke-dasharray="4"/>"#));
        shapes.extend([CAPACITY, top].map(|n| label(2, y(n) + 4, &format!("{n}/s"))));
        shapes
            .extend((0..SECONDS).step_by(10).map(|at| label(x(at), base + 15, &format!("{at} s"))));
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {} {}\" font-family=\"sans-serif\" font-size=\"12\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}\n</svg>\n",
        x(SECONDS) + 10,
        base + 25,
        shapes.join("\n"),
    )
}
