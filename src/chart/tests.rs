use super::{
    scale::Mapping,
    sketch::{Align, Area, Shape, Sketch},
    *,
};
use crate::figure::{
    Axis, Figure, Handle, Key, Mark, Paint, Panel, Scale, Spot, Stroke, Tone, Unit,
};

fn figure(x: Axis, y: Axis, marks: Vec<Mark>) -> Figure {
    Figure { x, panels: vec![Panel { y, height: 200.0, marks }], ..Figure::default() }
}

fn ten() -> Axis {
    Axis::linear("", Unit::Count, 0.0, 10.0)
}

fn tick_labels(unit: Unit, to: f64) -> Vec<String> {
    let axis = Axis::linear("", unit, 0.0, to);
    let ticks = ticks::ticks(&axis, &Mapping::new(&axis, 0.0, 200.0), 50.0);
    ticks.into_iter().map(|tick| tick.1).collect()
}

#[test]
fn ticks_are_round_in_the_units_that_people_use() {
    assert_eq!(tick_labels(Unit::Seconds, 100.0), ["0", "30 s", "1 min", "1 min 30 s"]);
    assert_eq!(tick_labels(Unit::Seconds, 400.0), ["0", "2 min", "4 min", "6 min"]);
    assert_eq!(tick_labels(Unit::Bytes, 5.0 * 1_073_741_824.0), ["0", "2 GiB", "4 GiB"]);
    assert_eq!(tick_labels(Unit::Count, 2.0), ["0", "1", "2"]);
    assert_eq!(tick_labels(Unit::Seconds, 0.7), ["0", "0.2 s", "0.4 s", "0.6 s"]);
}

#[test]
fn a_users_text_stays_text_in_svg() {
    let name = "<script>\"&\u{0}\u{1b}\u{ffff}";
    let mut figure = figure(ten(), ten(), vec![Mark::point([5.0, 5.0], Tone::Ink, name)]);
    figure.title = name.into();
    figure.legend = vec![Key::area(name, Paint::FAILED)];
    let svg = svg(&figure, &Theme { font: "\"><x".into(), dark: false }, 600.0);
    assert_eq!(svg.matches("&lt;script&gt;&quot;&amp;").count(), 3);
    assert!(!svg.contains("<script") && !svg.contains("<x"));
    assert!(!svg.contains(['\u{0}', '\u{1b}', '\u{ffff}']));
}

#[test]
fn empty_and_nonsensical_ranges_still_draw() {
    assert!(svg(&Figure::default(), &Theme::default(), 0.0).starts_with("<svg"));
    let ends = [f64::NAN, f64::INFINITY, -1.0, 0.0, 1e-300, 1e300];
    for (from, to) in ends.iter().flat_map(|&from| ends.map(|to| (from, to))) {
        for scale in [Scale::Linear, Scale::Logarithmic] {
            let axis = Axis { scale, ..Axis::linear("x", Unit::Seconds, from, to) };
            let marks = vec![
                Mark::line(
                    vec![[from, to], [to, from], [1.0, 1.0]],
                    Tone::Ink,
                    Stroke::Dashed,
                    "a",
                ),
                Mark::bar([from, to, from, to], Paint::FAILED),
            ];
            let svg = svg(&figure(axis.clone(), axis, marks), &Theme::default(), 320.0);
            assert!(svg.ends_with("</svg>\n") && !svg.contains("NaN"), "{from} to {to}");
        }
    }
}

#[test]
fn crowded_labels_neither_collide_nor_leave_the_figure() {
    let marks = (0..6)
        .map(|index| Mark::point([9.5, 9.0 + f64::from(index) / 9.0], Tone::Ink, "a long label"));
    let theme = Theme::default();
    let mut sketch = Sketch::new(&theme);
    frame::lay_out(&mut sketch, &figure(ten(), ten(), marks.collect()), [0.0, 0.0], 320.0);
    let mut areas: Vec<Area> = Vec::new();
    for (shape, _) in &sketch.shapes {
        let Shape::Text { text, at, align, font } = shape else { continue };
        let width = font.width(text);
        let shift = [(Align::Left, 0.0), (Align::Center, 0.5), (Align::Right, 1.0)];
        let shift = shift.iter().find(|one| one.0 == *align).unwrap().1;
        let area = Area::sized([at[0] - shift * width, at[1] - 5.0], width, 10.0);
        assert!(area.left >= 0.0 && area.right <= 320.0, "{text} is clipped");
        assert!(!areas.iter().any(|other| other.overlaps(&area)), "{text} collides");
        areas.push(area);
    }
    assert!(areas.len() > 10);
}

#[test]
fn a_value_too_wide_for_its_column_takes_two_lines() {
    let label = |x| Mark::label([x, 5.0], Tone::Ink, crate::figure::Anchor::Above, "10 min 32 s");
    let columns = Axis::categories("", vec![String::new(); 4]);
    let figure = figure(columns, ten(), [0.0, 1.0, 2.0, 3.0].map(label).into());
    assert_eq!(svg(&figure, &Theme::default(), 320.0).matches("\n32 s\n").count(), 4);
    assert_eq!(svg(&figure, &Theme::default(), 720.0).matches("\n10 min 32 s\n").count(), 4);
}

#[test]
fn the_layout_is_in_css_pixels_whatever_the_pixel_ratio() {
    let mut figure = figure(ten(), ten(), Vec::new());
    figure.spots = vec![Spot::point(0, 0.0, 0.0, "a".into()), Spot::point(0, 5.0, 5.0, "b".into())];
    figure.handles =
        vec![Handle { path: "p".into(), at: 10.0, label: "h".into(), tone: Tone::Ink }];
    for ratio in [1, 3] {
        let mut text = String::new();
        let backend =
            plotters::backend::SVGBackend::with_string(&mut text, (652 * ratio, 300 * ratio));
        let layout = draw(backend, &figure, &Theme::default(), f64::from(ratio));
        // Margins of 44 and 8 leave 600 pixels; the handles take 26 above a panel of 200.
        assert_eq!((layout.spots[1].x, layout.spots[1].y), (344.0, 126.0));
        assert_eq!(layout.handles[0].x, 644.0);
        assert_eq!(layout.spot_at(350.0, 60.0), Some(1));
        assert_eq!(layout.spot_at(600.0, 126.0), None);
    }
}
