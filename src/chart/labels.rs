//! Places direct labels inside a panel, clear of each other and, where it can, of the lines.

use std::ops::Range;

use super::sketch::{Align, Area, Font, Position, Sketch, between, distance, words};
use crate::figure::{Anchor, Tone};

const LINE_HEIGHT: f64 = 13.0;
/// Crossing a line costs as much as moving this far down a label's list of places.
const CROSSING_COST: usize = 8;

/// Earlier kinds choose their places first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Fixed,
    Point,
    Line,
    Stretch,
}

struct Request {
    rank: Rank,
    text: String,
    tone: Tone,
    font: Font,
    /// Where the text may go, best first.
    places: Vec<(Position, Align)>,
    /// The part of the ink that is the labelled line's own.
    own_ink: Range<usize>,
}

pub(super) struct Labels {
    panel: Area,
    requests: Vec<Request>,
    /// Positions along every line drawn, a few pixels apart.
    ink: Vec<Position>,
    taken: Vec<Area>,
    /// Bars, over which text needs a patch of paper.
    pub filled: Vec<Area>,
}

impl Labels {
    pub fn new(panel: Area) -> Self {
        Self { panel, requests: Vec::new(), ink: Vec::new(), taken: Vec::new(), filled: Vec::new() }
    }

    fn request(
        &mut self,
        rank: Rank,
        text: &str,
        tone: Tone,
        font: Font,
        places: Vec<(Position, Align)>,
    ) {
        let text = font.fit(text, self.panel.width());
        if !text.is_empty() {
            self.requests.push(Request { rank, text, tone, font, places, own_ink: 0..0 });
        }
    }

    fn trace(&mut self, path: &[Position]) {
        for pair in path.windows(2) {
            let steps = (distance(pair[0], pair[1]) / 4.0).ceil().max(1.0);
            let shares = (1..=steps as usize).map(|step| step as f64 / steps);
            self.ink.extend(shares.map(|share| between(pair[0], pair[1], share)));
        }
    }

    pub fn along_line(&mut self, paths: &[Vec<Position>], text: &str, tone: Tone) {
        const TRIES: usize = 12;
        let start = self.ink.len();
        paths.iter().for_each(|path| self.trace(path));
        let line = &self.ink[start..];
        let mut places = Vec::new();
        for &[x, y] in line.iter().rev().step_by(line.len() / TRIES + 1) {
            places.extend([([x, y - 10.0], Align::Right), ([x, y + 11.0], Align::Right)]);
            places.push(([x + 4.0, y - 10.0], Align::Left));
        }
        let (earlier, own_ink) = (self.requests.len(), start..self.ink.len());
        self.request(Rank::Line, text, tone, Font::LABEL, places);
        if let Some(request) = self.requests.get_mut(earlier) {
            request.own_ink = own_ink;
        }
    }

    pub fn around_point(&mut self, [x, y]: Position, text: &str, tone: Tone, strong: bool) {
        self.taken.push(Area::sized([x, y], 0.0, 0.0).grown(5.0));
        let mut places = Vec::new();
        for rise in [-14.0, 15.0, 0.0, -28.0, 29.0] {
            let side = if rise == 0.0 { 10.0 } else { 5.0 };
            places.extend([([x + side, y + rise], Align::Left), ([x, y + rise], Align::Center)]);
            places.push(([x - side, y + rise], Align::Right));
        }
        self.request(
            Rank::Point,
            text,
            tone,
            if strong { Font::STRONG } else { Font::LABEL },
            places,
        );
    }

    /// Near the panel's top or bottom, starting just after one x or ending just before the other.
    fn in_a_row(&mut self, [after, before]: [f64; 2], text: &str, tone: Tone) {
        let Area { top, bottom, .. } = self.panel;
        let rows = [top + 8.0, top + 23.0, bottom - 10.0, top + 38.0, bottom - 25.0];
        let sides = |y| [([after + 5.0, y], Align::Left), ([before - 5.0, y], Align::Right)];
        let places = rows.into_iter().flat_map(sides).collect();
        self.request(Rank::Stretch, text, tone, Font::TICK, places);
    }

    pub fn beside_rule(&mut self, x: f64, text: &str, tone: Tone) {
        self.trace(&[[x, self.panel.top], [x, self.panel.bottom]]);
        self.in_a_row([x, x], text, tone);
    }

    pub fn in_region(&mut self, region: Area, text: &str, tone: Tone) {
        self.in_a_row([region.left, region.right], text, tone);
    }

    /// `column` is the width of one unit of x.
    pub fn at(&mut self, [x, y]: Position, anchor: Anchor, text: &str, tone: Tone, column: f64) {
        let font = Font::LABEL;
        let mut request = |text: &str, places| self.request(Rank::Fixed, text, tone, font, places);
        match anchor {
            Anchor::Above => {
                let is_wide = font.width(text) > column - 4.0;
                let first = words(text).next().filter(|first| is_wide && first.len() < text.len());
                let (upper, lower) = text.split_at(first.map_or(0, str::len));
                request(lower, vec![([x, y - 9.0], Align::Center)]);
                request(upper.trim_end(), vec![([x, y - 9.5 - LINE_HEIGHT], Align::Center)]);
            }
            Anchor::After => {
                request(text, vec![([x + 6.0, y], Align::Left), ([x - 6.0, y], Align::Right)])
            }
            Anchor::Start => {
                let text = font.fit(text, self.panel.right - x);
                self.request(Rank::Fixed, &text, tone, font, vec![([x, y], Align::Left)]);
            }
        }
    }

    pub fn within(&mut self, stretch: Area, y: f64, text: &str, tone: Tone) {
        let text = Font::TICK.fit(text, stretch.width() - 5.0);
        self.request(
            Rank::Fixed,
            &text,
            tone,
            Font::TICK,
            vec![([stretch.left + 3.0, y], Align::Left)],
        );
    }

    /// A label with no free place is left out: its spot and the table still say it.
    pub fn draw(mut self, sketch: &mut Sketch) {
        let requests = std::mem::take(&mut self.requests);
        let ranks = [Rank::Fixed, Rank::Point, Rank::Line, Rank::Stretch];
        for request in
            ranks.iter().flat_map(|&rank| requests.iter().filter(move |one| one.rank == rank))
        {
            let Some((at, align, area)) = self.best_place(request) else { continue };
            let is_over_bar =
                request.rank != Rank::Fixed && self.filled.iter().any(|bar| bar.overlaps(&area));
            if is_over_bar || self.crossings(area) > 0 {
                sketch.rectangle(
                    Area { left: area.left - 2.0, right: area.right + 2.0, ..area },
                    sketch.theme.paper().faded(0.85),
                );
            }
            sketch.text(&request.text, at, align, request.font, sketch.theme.text(request.tone));
            self.taken.push(Area { left: area.left - 2.0, right: area.right + 2.0, ..area });
        }
    }

    fn best_place(&self, request: &Request) -> Option<(Position, Align, Area)> {
        let width = request.font.width(&request.text);
        let bounds = Area { top: self.panel.top - 10.0, ..self.panel.grown(2.0) };
        let places = request.places.iter().map(|&([x, y], align)| {
            let left = match align {
                Align::Left => x,
                Align::Center => x - width / 2.0,
                Align::Right => x - width,
            };
            ([x, y], align, Area::sized([left, y - LINE_HEIGHT / 2.0], width, LINE_HEIGHT))
        });
        let is_free = |area: &Area| {
            let inside =
                bounds.holds([area.left, area.top]) && bounds.holds([area.right, area.bottom]);
            inside && !self.taken.iter().any(|other| other.overlaps(area))
        };
        let free = places.enumerate().filter(|(_, place)| is_free(&place.2));
        let best = free.min_by_key(|(order, place)| order + self.cost(request, place.2));
        best.map(|(_, place)| place)
    }

    /// A line's label also keeps away from other lines, which it might be taken to name.
    fn cost(&self, request: &Request, area: Area) -> usize {
        let near = area.grown(7.0);
        let is_rival = |(place, position): &(usize, &Position)| {
            !request.own_ink.contains(place) && near.holds(**position)
        };
        let rivals = if request.rank == Rank::Line {
            self.ink.iter().enumerate().filter(is_rival).count()
        } else {
            0
        };
        CROSSING_COST * self.crossings(area) + rivals
    }

    fn crossings(&self, area: Area) -> usize {
        self.ink.iter().filter(|&&position| area.holds(position)).count()
    }
}
