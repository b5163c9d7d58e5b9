//! Adds, removes and exchanges the entries between a pair of brackets, in the style of the text
//! around them. It knows nothing of effects.

use std::ops::Range;

pub(super) struct Splicer<'a> {
    pub text: &'a str,
}

/// The ranges to replace, and with what. They must not overlap.
pub(super) type Splices = Vec<(Range<usize>, String)>;

impl Splicer<'_> {
    pub fn apply(&self, mut splices: Splices) -> String {
        splices.sort_by_key(|(range, _)| range.start);
        let mut text = self.text.to_owned();
        splices.into_iter().rev().for_each(|(range, new)| text.replace_range(range, &new));
        text
    }

    /// Fits new text to the line that it will start on.
    pub fn indented(&self, new: &str, at: usize) -> String {
        new.replace('\n', &self.new_line(at))
    }

    /// Adds an entry after another.
    pub fn after(&self, entry: Range<usize>, new: &str) -> Splices {
        let Some(lines) = self.own_lines(&entry) else {
            return vec![(entry.end..entry.end, format!(", {new}"))];
        };
        let (before, after) = if self.comma(entry.end).is_some() { ("", ",") } else { (",", "") };
        let added = format!("{}{new}{after}", self.new_line(entry.start));
        vec![(entry.end..entry.end, before.into()), (lines.end..lines.end, added)]
    }

    /// Adds an entry before another.
    pub fn before(&self, entry: Range<usize>, new: &str) -> Splices {
        let gap =
            if self.own_lines(&entry).is_some() { self.new_line(entry.start) } else { " ".into() };
        vec![(entry.start..entry.start, format!("{new},{gap}"))]
    }

    /// Adds the first entry between brackets, on a line of its own if `spread` or if they are on two.
    pub fn first(&self, brackets: Range<usize>, new: &str, spread: bool) -> Splices {
        let (inside, break_) = (brackets.start + 1, self.new_line(brackets.start));
        let own_line = format!("\n{new},").replace('\n', &format!("{break_}    "));
        let added = match self.text[brackets.clone()].contains('\n') {
            true => own_line,
            false if spread => own_line + &break_,
            false => self.indented(new, brackets.start),
        };
        vec![(inside..inside, added)]
    }

    /// Removes an entry and its comma. The comments around it stay.
    pub fn remove(&self, entry: Range<usize>) -> Splices {
        let comma = self.comma(entry.end);
        let joined = comma.filter(|&comma| self.text[entry.end..comma].trim().is_empty());
        let end = joined.map_or(entry.end, |comma| comma + 1);
        let range = match self.own_lines(&entry) {
            Some(lines) if self.text[end..lines.end].trim().is_empty() => {
                self.text[..lines.start - 1].strip_suffix('\r').map_or(lines.start - 1, str::len)
                    ..lines.end
            }
            _ if joined.is_some() => {
                entry.start..self.text.len() - self.text[end..].trim_start_matches(' ').len()
            }
            _ => {
                let before = self.text[..entry.start].trim_end_matches(' ');
                before.strip_suffix(',').filter(|_| comma.is_none()).map_or(entry.start, str::len)
                    ..end
            }
        };
        let apart =
            comma.filter(|_| joined.is_none()).map(|comma| (comma..comma + 1, String::new()));
        [(range, String::new())].into_iter().chain(apart).collect()
    }

    /// Exchanges two entries. Those on lines of their own take the comments above and beside them.
    pub fn exchange(&self, a: Range<usize>, b: Range<usize>) -> Splices {
        let block = |entry: &Range<usize>| {
            let mut lines = self.own_lines(entry)?;
            while lines.start > 0
                && self.text[self.line_start(lines.start - 1)..]
                    .trim_start_matches([' ', '\t'])
                    .starts_with("//")
            {
                lines.start = self.line_start(lines.start - 1);
            }
            let comma = if self.comma(entry.end).is_some() { "" } else { "," };
            let text =
                [&self.text[lines.start..entry.end], comma, &self.text[entry.end..lines.end]];
            Some((lines, text.concat()))
        };
        match block(&a).zip(block(&b)).filter(|(a, b)| a.0.end <= b.0.start) {
            Some(((a, a_text), (b, b_text))) => vec![(a, b_text), (b, a_text)],
            None => vec![(a.clone(), self.text[b.clone()].into()), (b, self.text[a].into())],
        }
    }

    /// A line break, and the indentation of the line that holds `at`.
    fn new_line(&self, at: usize) -> String {
        let line = &self.text[self.line_start(at)..];
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        format!("{}{indent}", if self.text.contains("\r\n") { "\r\n" } else { "\n" })
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    /// The lines of an entry, less the last line break, if they hold only it, its comma and a comment.
    fn own_lines(&self, entry: &Range<usize>) -> Option<Range<usize>> {
        let start = self.line_start(entry.start);
        let rest = self.text[entry.end..].lines().next().unwrap_or_default();
        let after = rest.trim_start().strip_prefix(',').unwrap_or(rest).trim_start();
        let comma_is_here =
            self.comma(entry.end).is_none_or(|comma| comma < entry.end + rest.len());
        let alone = self.text[start..entry.start].trim().is_empty()
            && (after.is_empty() || after.starts_with("//"));
        (alone && comma_is_here && start > 0).then(|| start..entry.end + rest.len())
    }

    /// The comma that follows `at`, past any white space and comments.
    fn comma(&self, at: usize) -> Option<usize> {
        let (mut rest, mut depth) = (&self.text[at..], 0);
        loop {
            let next = rest.chars().next()?;
            rest = &rest[if rest.starts_with("/*") {
                depth += 1;
                2
            } else if depth > 0 && rest.starts_with("*/") {
                depth -= 1;
                2
            } else if depth == 0 && rest.starts_with("//") {
                rest.find('\n')?
            } else if depth > 0 || next.is_whitespace() {
                next.len_utf8()
            } else {
                return (next == ',').then(|| self.text.len() - rest.len());
            }..];
        }
    }
}
