//! Draws the requests and the lost calls of each run, all to one scale.

use crate::simulation::Run;

/// The requests a second at the top of each chart. More than that is cut off.
const TOP: u32 = 1500;

fn summary(name: &str, run: &Run) -> String {
    let lost: u32 = run.seconds.iter().map(|second| second.lost).sum();
    let peak = run.seconds.iter().map(|second| second.requests).max().unwrap_or(0);
    let ending = if run.recovered() { "" } else { ", and it never recovers" };
    format!(
        "{name}: {lost} calls lost ({:.0}%), load {:.2}, peak {peak}/s{ending}",
        run.lost() * 100.0,
        run.load()
    )
}

pub fn text(setting: &str, runs: &[(&str, Run)]) -> String {
    const ROWS: u32 = 6;
    let mut lines = vec![
        setting.to_owned(),
        "Each second: ░ requests sent, █ new calls that will be lost".to_owned(),
    ];
    for (name, run) in runs {
        lines.extend([String::new(), summary(name, run)]);
        for row in (0..ROWS).rev() {
            let middle = (2 * row + 1) * TOP / ROWS / 2;
            let cells = run.seconds.iter().map(|second| match middle {
                _ if second.lost > middle => '█',
                _ if second.requests > middle => '░',
                _ => ' ',
            });
            lines.push(format!(
                "{:>5} │{}",
                (row + 1) * TOP / ROWS,
                cells.collect::<String>().trim_end()
            ));
        }
        let ticks =
            (0..run.seconds.len()).step_by(10).map(|at| format!("{:<10}", format!("{at} s")));
        lines.push(format!("{:7}{}", "", ticks.collect::<Vec<_>>().concat().trim_end()));
    }
    lines.join("\n") + "\n"
}

pub fn svg(setting: &str, runs: &[(&str, Run)]) -> String {
    const PLOT: u32 = 100;
    const PANEL: u32 = 150;
    let x = |second: usize| 55 + second * 7;
    let label = |x: usize, y: u32, text: &str| format!(r#"<text x="{x}" y="{y}">{text}</text>"#);
    let legend =
        "Blue is the requests sent each second, and orange the new calls that will be lost.";
    let mut shapes = vec![label(x(0), 18, setting), label(x(0), 34, legend)];
    let (mut base, mut width) = (20, 0);
    for (name, run) in runs {
        base += PANEL;
        width = x(run.seconds.len());
        let y = |count: u32| base - count.min(TOP) * PLOT / TOP;
        shapes.push(label(x(0), base - PLOT - 8, &summary(name, run)));
        let series =
            |lost| run.seconds.iter().map(move |it| if lost { it.lost } else { it.requests });
        for (counts, colour) in [(series(false), "#0072b2"), (series(true), "#e69f00")] {
            let bars =
                counts.enumerate().map(|(at, count)| format!("M{} {base}V{}", x(at) + 3, y(count)));
            let path = bars.collect::<Vec<_>>().concat();
            shapes.push(format!(r#"<path d="{path}" stroke="{colour}" stroke-width="6"/>"#));
        }
        shapes.extend([TOP / 3, TOP].map(|count| label(2, y(count) + 4, &format!("{count}/s"))));
        shapes.extend(
            (0..run.seconds.len())
                .step_by(10)
                .map(|at| label(x(at), base + 15, &format!("{at} s"))),
        );
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {} {}\" font-family=\"sans-serif\" font-size=\"12\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}\n</svg>\n",
        width + 10,
        base + 25,
        shapes.join("\n"),
    )
}
