//! Adds, removes and swaps the entries between a pair of brackets, in the style of the text around
//! them. It works on byte ranges, and knows nothing of effects.

use std::ops::Range;

use motes_core::format::skip_trivia;

const LINE_ENDS: [char; 2] = ['\n', '\r'];
const BLANKS: [char; 2] = [' ', '\t'];

/// The replacement of one range of a text.
pub(super) struct Splice {
    range: Range<usize>,
    text: String,
}

impl Splice {
    pub fn replace(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::replace(at..at, text)
    }

    fn delete(range: Range<usize>) -> Self {
        Self::replace(range, "")
    }
}

/// Works out the splices for an edit to `text`.
pub(super) struct Splicer<'a> {
    pub text: &'a str,
}

impl Splicer<'_> {
    /// The text after the splices, which must not overlap. Insertions at one place keep their order.
    pub fn apply(&self, mut splices: Vec<Splice>) -> String {
        splices.sort_by_key(|splice| splice.range.start);
        debug_assert!(splices.is_sorted_by(|a, b| a.range.end <= b.range.start));
        let mut text = self.text.to_owned();
        for splice in splices.into_iter().rev() {
            text.replace_range(splice.range, &splice.text);
        }
        text
    }

    /// Gives new text the line ends of the file, and the indentation of the line that holds `at`.
    pub fn indented(&self, new: &str, at: usize) -> String {
        new.replace('\n', &self.line_break(at))
    }

    /// The inverse of [`indented`](Self::indented), for a range of the text.
    pub fn unindented(&self, range: Range<usize>) -> String {
        let line_break = self.line_break(range.start);
        let bare = line_break.trim_end_matches(BLANKS);
        self.text[range].replace(&line_break, "\n").replace(bare, "\n")
    }

    /// Adds an entry after another, on a new line if that one has its own.
    pub fn insert_after(&self, entry: Range<usize>, new: &str) -> Vec<Splice> {
        let Some(lines) = self.own_lines(&entry) else {
            return vec![Splice::insert(entry.end, format!(", {new}"))];
        };
        let line = self.line_break(entry.start) + new;
        if self.comma_after(entry.end).is_some() {
            vec![Splice::insert(lines.end, line + ",")]
        } else {
            vec![Splice::insert(entry.end, ","), Splice::insert(lines.end, line)]
        }
    }

    /// Adds an entry before another, on a new line if that one has its own.
    pub fn insert_before(&self, entry: Range<usize>, new: &str) -> Vec<Splice> {
        let gap = if self.own_lines(&entry).is_some() {
            self.line_break(entry.start)
        } else {
            " ".into()
        };
        vec![Splice::insert(entry.start, format!("{new},{gap}"))]
    }

    /// Adds the first entry to empty brackets. It gets a line of its own if `on_new_line`, or if
    /// the brackets are on different lines.
    pub fn insert_first(
        &self,
        brackets: Range<usize>,
        new: &str,
        on_new_line: bool,
    ) -> Vec<Splice> {
        let line_break = self.line_break(brackets.start);
        let line = format!("\n{new},").replace('\n', &format!("{line_break}    "));
        let added = if self.text[brackets.clone()].contains(LINE_ENDS) {
            line
        } else if on_new_line {
            line + &line_break
        } else {
            self.indented(new, brackets.start)
        };
        vec![Splice::insert(brackets.start + 1, added)]
    }

    /// Removes an entry and its comma. The comments around it stay.
    pub fn remove(&self, entry: Range<usize>) -> Vec<Splice> {
        let mut splices = Vec::new();
        let comma = self.comma_after(entry.end);
        let mut end = entry.end;
        if let Some(comma) = comma {
            if self.text[entry.end..comma].trim().is_empty() {
                end = comma + 1;
            } else {
                // A comment stands between the entry and its comma.
                splices.push(Splice::delete(comma..comma + 1));
            }
        }

        let range = if let Some(lines) = self.own_lines(&entry)
            && self.text[end..lines.end].trim().is_empty()
        {
            // Nothing else is on its lines, so they go too.
            self.previous_line_end(lines.start)..lines.end
        } else if end > entry.end {
            // The spaces after its comma go too.
            entry.start..self.text.len() - self.text[end..].trim_start_matches(' ').len()
        } else if comma.is_none()
            && let Some(kept) = self.text[..entry.start].trim_end_matches(' ').strip_suffix(',')
        {
            // It is the last entry, so the comma before it goes too.
            kept.len()..end
        } else {
            entry
        };
        splices.push(Splice::delete(range));
        splices
    }

    /// Swaps two entries. If both have their own lines, they take their comments with them.
    pub fn swap(&self, first: Range<usize>, second: Range<usize>) -> Vec<Splice> {
        let (first, second) = match (self.commented_lines(&first), self.commented_lines(&second)) {
            (Some(first), Some(second)) if first.range.end <= second.range.start => (first, second),
            _ => (
                Splice::replace(first.clone(), &self.text[first]),
                Splice::replace(second.clone(), &self.text[second]),
            ),
        };
        vec![Splice::replace(first.range, second.text), Splice::replace(second.range, first.text)]
    }

    /// The range and the text of an entry's own lines, with the comment lines above them. The text
    /// has a comma after the entry, so that it can stand anywhere in the list.
    fn commented_lines(&self, entry: &Range<usize>) -> Option<Splice> {
        let mut lines = self.own_lines(entry)?;
        while lines.start > 0 {
            let above = self.line_start(self.previous_line_end(lines.start));
            if !self.text[above..].trim_start_matches(BLANKS).starts_with("//") {
                break;
            }
            lines.start = above;
        }
        let comma = if self.comma_after(entry.end).is_some() { "" } else { "," };
        let text = [&self.text[lines.start..entry.end], comma, &self.text[entry.end..lines.end]];
        Some(Splice::replace(lines, text.concat()))
    }

    /// The lines of an entry, without the last line end, if they hold nothing but the entry, its
    /// comma and a line comment.
    fn own_lines(&self, entry: &Range<usize>) -> Option<Range<usize>> {
        let start = self.line_start(entry.start);
        let rest = self.text[entry.end..].split(LINE_ENDS).next().unwrap_or_default();
        let end = entry.end + rest.len();
        let after_comma = rest.trim_start().strip_prefix(',').unwrap_or(rest).trim_start();

        let starts_line = start > 0 && self.text[start..entry.start].trim().is_empty();
        let ends_line = after_comma.is_empty() || after_comma.starts_with("//");
        let comma_is_here = self.comma_after(entry.end).is_none_or(|comma| comma < end);
        (starts_line && ends_line && comma_is_here).then_some(start..end)
    }

    /// A line end in the file's style, followed by the indentation of the line that holds `at`.
    fn line_break(&self, at: usize) -> String {
        let line_end = if self.text.contains("\r\n") {
            "\r\n"
        } else if self.text.contains('\r') && !self.text.contains('\n') {
            "\r"
        } else {
            "\n"
        };
        let line = &self.text[self.line_start(at)..];
        let indentation = &line[..line.len() - line.trim_start_matches(BLANKS).len()];
        format!("{line_end}{indentation}")
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind(LINE_ENDS).map_or(0, |end| end + 1)
    }

    /// The offset of the line end that comes just before `line_start`.
    fn previous_line_end(&self, line_start: usize) -> usize {
        debug_assert!(self.text[..line_start].ends_with(LINE_ENDS));
        if self.text[..line_start].ends_with("\r\n") { line_start - 2 } else { line_start - 1 }
    }

    /// The offset of the comma that follows `at`, past any white space and comments.
    fn comma_after(&self, at: usize) -> Option<usize> {
        let rest = skip_trivia(&self.text[at..]);
        rest.starts_with(',').then_some(self.text.len() - rest.len())
    }
}
