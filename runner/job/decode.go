package job

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const fieldNames = "type, payload, unique_key, priority, max_attempts, scheduled_at and delay_seconds"

// maxJobText has room for the largest payload and all that can stand around it.
const maxJobText = 2 * maxPayload

// Decode reads jobs as JSON: one object, an array of them, or JSON Lines.
// single is true for one object. It reads no further than the first fault. An
// error, also a later one of Enqueue or Import, names the line and the field.
func Decode(r io.Reader) (reqs []Request, single bool, err error) {
	return DecodeFirst(r, math.MaxInt)
}

// DecodeFirst is Decode that stops after n jobs. A caller with a limit asks for
// one job more, and so never holds the rest.
func DecodeFirst(r io.Reader, n int) (reqs []Request, single bool, err error) {
	in := &window{from: transform.NewReader(r, unicode.BOMOverride(transform.Nop)), line: 1, end: maxJobText}
	d := &decoder{json.NewDecoder(in), in}
	if reqs, single, err = d.requests(n); err != nil && in.err != nil {
		err = in.err
	}
	return reqs, single, err
}

// window passes the text on up to end, and keeps the part whose lines are not counted yet.
type window struct {
	from io.Reader
	text bytes.Buffer
	// line is that of the offset start, where text begins.
	line       int
	start, end int64
	// err is why reading stopped, if not at the end of the text.
	err error
}

func (w *window) Read(p []byte) (int, error) {
	room := w.end - w.start - int64(w.text.Len())
	if room == 0 {
		w.err = faultAt(w.line, fmt.Errorf("the payload, or the text around it, is %w", ErrTooLarge))
		return 0, w.err
	}
	n, err := w.from.Read(p[:min(int64(len(p)), room)])
	w.text.Write(p[:n])
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

// pass counts the lines of the next n bytes, and drops them.
func (w *window) pass(n int64) {
	w.line += bytes.Count(w.text.Next(int(n)), []byte("\n"))
	w.start += n
}

type decoder struct {
	*json.Decoder
	in *window
}

func (d *decoder) requests(n int) (reqs []Request, single bool, err error) {
	array := d.More() && bytes.HasPrefix(bytes.TrimSpace(d.in.text.Bytes()), []byte("["))
	if array {
		_, _ = d.Token()
	}
	for d.More() {
		req, err := d.request()
		if err != nil && array {
			err = fmt.Errorf("job %d, %w", len(reqs)+1, err)
		}
		if err != nil {
			return nil, false, err
		}
		if array {
			req.origin = fmt.Sprintf("job %d, %s", len(reqs)+1, req.origin)
		}
		if reqs = append(reqs, req); len(reqs) >= n {
			return reqs, !array && n == 1 && !d.More(), nil
		}
	}
	if array {
		if _, err := d.Token(); err != nil {
			return nil, false, d.fault(errors.New("the array is not closed with ]"))
		}
	}
	if _, err := d.Token(); !errors.Is(err, io.EOF) {
		return nil, false, faultAt(d.here(), errors.New("there is more text after the jobs"))
	}
	if len(reqs) == 0 && !array {
		return nil, false, fmt.Errorf(`%w: there is none; write one such as {"type": "mail.send", "payload": {}}`, ErrInvalid)
	}
	return reqs, len(reqs) == 1 && !array, nil
}

// here is the line of the last token.
func (d *decoder) here() int {
	d.in.pass(max(d.InputOffset()-d.in.start, 0))
	return d.in.line
}

// fault blames the next token, or the last one if the text ends.
func (d *decoder) fault(err error) error {
	d.here()
	if rest := bytes.TrimLeft(d.in.text.Bytes(), ", \t\r\n"); len(rest) > 0 {
		d.in.pass(int64(d.in.text.Len() - len(rest)))
	}
	return faultAt(d.in.line, err)
}

func faultAt(line int, err error) error {
	if _, syntax := errors.AsType[*json.SyntaxError](err); syntax {
		err = fmt.Errorf("not JSON: %w", err)
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("not JSON: the text ends in the middle of a job")
	}
	return fmt.Errorf("line %d: %w: %w", line, ErrInvalid, err)
}

func (d *decoder) request() (req Request, err error) {
	d.in.end = d.InputOffset() + maxJobText
	open, err := d.Token()
	if err != nil {
		return req, d.fault(err)
	}
	start := d.here()
	if open != json.Delim('{') {
		return req, faultAt(start, errors.New(`a job is an object, such as {"type": "mail.send", "payload": {}}`))
	}
	seen := map[string]bool{}
	// A job that is not closed is at fault on its own last line, not on the next job's.
	line := start
	for d.More() {
		token, err := d.Token()
		if err != nil {
			return req, faultAt(line, err)
		}
		line = d.here()
		name := strings.ToLower(fmt.Sprint(token))
		var value json.RawMessage
		if err = d.Decode(&value); err == nil {
			err = req.set(name, value)
		}
		if err == nil && seen[name] {
			err = fmt.Errorf("%s is given twice", name)
		}
		if err != nil {
			return req, faultAt(line, err)
		}
		seen[name] = true
	}
	if _, err := d.Token(); err != nil {
		return req, faultAt(line, err)
	}
	if req, err = req.checked(); err != nil {
		return req, faultAt(start, err)
	}
	req.origin = fmt.Sprintf("line %d", start)
	return req, nil
}

var (
	looseWhole  = regexp.MustCompile(`^(?:"(\d+)"|(\d+)\.0+)$`)
	tightOffset = regexp.MustCompile(`([+-]\d\d)(\d\d")$`)
)

// whole spells "10" and 10.0, as exports write them, as 10.
func whole(value []byte) []byte { return looseWhole.ReplaceAll(value, []byte("$1$2")) }

// set takes null for a field that is left out.
func (r *Request) set(name string, value json.RawMessage) error {
	if !utf8.Valid(value) {
		return fmt.Errorf("%.40s is not UTF-8", name)
	}
	var err error
	want := "a whole number"
	switch name {
	case "type":
		want, err = "a string", json.Unmarshal(value, &r.Type)
	case "payload":
		if string(value) != "null" {
			r.Payload = value
		}
	case "unique_key":
		// An order's number is a natural key.
		if want, err = "a string", json.Unmarshal(value, &r.UniqueKey); err != nil && json.Unmarshal(value, new(json.Number)) == nil {
			r.UniqueKey, err = string(value), nil
		}
	case "priority":
		err = json.Unmarshal(whole(value), &r.Priority)
	case "max_attempts":
		if err = json.Unmarshal(whole(value), &r.MaxAttempts); string(whole(value)) == "0" {
			return errors.New("max_attempts is at least 1")
		}
	case "scheduled_at":
		spelled := tightOffset.ReplaceAll(bytes.Replace(value, []byte(" "), []byte("T"), 1), []byte("$1:$2"))
		want, err = `a time such as "2026-03-01T09:30:00Z", with its zone`, r.ScheduledAt.UnmarshalJSON(spelled)
	case "delay_seconds":
		var seconds int64
		err = json.Unmarshal(whole(value), &seconds)
		r.Delay = delayOf(seconds)
	default:
		return fmt.Errorf("unknown field %.40q; a job has %s", name, fieldNames)
	}
	if err != nil {
		return fmt.Errorf("%s is %s, not %.40s", name, want, value)
	}
	return nil
}
