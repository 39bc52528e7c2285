package views

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const day = 24 * time.Hour

func number(n int) string { return humanize.Comma(int64(n)) }

// count is a number with its noun, which must take a plain "s": "1,200 items".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// relative words the distance from now to t in one unit: "3 min ago", "in 2 h".
func relative(t, now time.Time) string {
	d := t.Sub(now).Abs()
	var distance string
	switch {
	case d < time.Second:
		return "just now"
	case d < time.Minute:
		distance = fmt.Sprintf("%d s", d/time.Second)
	case d < time.Hour-30*time.Second:
		distance = fmt.Sprintf("%d min", d.Round(time.Minute)/time.Minute)
	case d < 2*day:
		distance = fmt.Sprintf("%d h", d.Round(time.Hour)/time.Hour)
	default:
		distance = count(int(d.Round(day)/day), "day")
	}
	if t.After(now) {
		return "in " + distance
	}
	return distance + " ago"
}

// span words a length of time in at most two units: "340 ms", "2.5 s", "1 h 30 min".
func span(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1 ms"
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return humanize.FtoaWithDigits(d.Seconds(), 1) + " s"
	case d < time.Hour:
		return twoUnits(fmt.Sprintf("%d min", d/time.Minute), d%time.Minute/time.Second, "s")
	case d < 2*day:
		return twoUnits(fmt.Sprintf("%d h", d/time.Hour), d%time.Hour/time.Minute, "min")
	default:
		return twoUnits(count(int(d/day), "day"), d%day/time.Hour, "h")
	}
}

func twoUnits(first string, rest time.Duration, unit string) string {
	if rest == 0 {
		return first
	}
	return fmt.Sprintf("%s %d %s", first, rest, unit)
}

func spans(delays []time.Duration) string {
	words := make([]string, len(delays))
	for i, d := range delays {
		words[i] = span(d)
	}
	return strings.Join(words, ", ")
}

func (f Frame) zone() *time.Location {
	if f.Zone == nil {
		return time.UTC
	}
	return f.Zone
}

func (f Frame) exact(t time.Time) string {
	return t.In(f.zone()).Format("2 Jan 2006, 15:04:05 MST")
}

// maxIndent bounds the depth of JSON that is indented: its size grows with the dayCell of that.
const maxIndent = 20

func isDeep(raw json.RawMessage) bool {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	for depth := 0; depth <= maxIndent; {
		switch token, err := decoder.Token(); {
		case err != nil:
			return false
		case token == json.Delim('[') || token == json.Delim('{'):
			depth++
		case token == json.Delim(']') || token == json.Delim('}'):
			depth--
		}
	}
	return true
}

func indented(raw json.RawMessage) string {
	var out bytes.Buffer
	if isDeep(raw) || json.Indent(&out, raw, "", "  ") != nil {
		return string(raw)
	}
	return out.String()
}
