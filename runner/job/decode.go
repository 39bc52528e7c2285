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

const fieldNames = "type, payload, label, unique_key, order_key, priority, max_attempts, scheduled_at and delay_seconds"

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
	in := &lineReader{from: transform.NewReader(r, unicode.BOMOverride(transform.Nop)), line: 1, end: maxJobText}
	d := &decoder{json.NewDecoder(in), in}
	reqs, single, err = d.requests(n)
	if err != nil && in.err != nil {
		err = in.err
	}
	return reqs, single, err
}

// lineReader counts the lines of what is read through it, and refuses to read past the offset end.
type lineReader struct {
	from io.Reader
	// text is what has been read and not counted yet. It begins at the offset start, on this line.
	text       bytes.Buffer
	line       int
	start, end int64
	// err is why reading stopped, if not at the end of the text.
	err error
}

func (r *lineReader) Read(p []byte) (int, error) {
	room := r.end - r.start - int64(r.text.Len())
	if room == 0 {
		r.err = faultAt(r.line, fmt.Errorf("the payload, or the text around it, is %w", ErrTooLarge))
		return 0, r.err
	}
	n, err := r.from.Read(p[:min(int64(len(p)), room)])
	r.text.Write(p[:n])
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}

// advance counts the lines of the next n bytes, and drops them.
func (r *lineReader) advance(n int64) {
	r.line += bytes.Count(r.text.Next(int(n)), []byte("\n"))
	r.start += n
}

type decoder struct {
	*json.Decoder
	in *lineReader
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
		reqs = append(reqs, req)
		if len(reqs) >= n {
			return reqs, !array && n == 1 && !d.More(), nil
		}
	}
	if array {
		if _, err := d.Token(); err != nil {
			return nil, false, d.fault(errors.New("the array is not closed with ]"))
		}
	}
	if _, err := d.Token(); !errors.Is(err, io.EOF) {
		return nil, false, faultAt(d.line(), errors.New("there is more text after the jobs"))
	}
	if len(reqs) == 0 && !array {
		return nil, false, fmt.Errorf(`%w: there is none; write one such as {"type": "mail.send", "payload": {}}`, ErrInvalid)
	}
	return reqs, len(reqs) == 1 && !array, nil
}

// line is that of the last token.
func (d *decoder) line() int {
	d.in.advance(max(d.InputOffset()-d.in.start, 0))
	return d.in.line
}

// fault blames the next token, or the last one if the text ends.
func (d *decoder) fault(err error) error {
	d.line()
	if rest := bytes.TrimLeft(d.in.text.Bytes(), ", \t\r\n"); len(rest) > 0 {
		d.in.advance(int64(d.in.text.Len() - len(rest)))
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
	start := d.line()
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
		line = d.line()
		name := strings.ToLower(fmt.Sprint(token))
		var value json.RawMessage
		if err := d.Decode(&value); err != nil {
			return req, faultAt(line, err)
		}
		if err := req.set(name, value); err != nil {
			return req, faultAt(line, err)
		}
		if seen[name] {
			return req, faultAt(line, fmt.Errorf("%s is given twice", name))
		}
		seen[name] = true
	}
	if _, err := d.Token(); err != nil {
		return req, faultAt(line, err)
	}
	req, err = req.checked()
	if err != nil {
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

// decodeKey takes a number as its text, since an order's number is a natural key.
func decodeKey(value json.RawMessage) (key string, err error) {
	err = json.Unmarshal(value, &key)
	if err != nil && json.Unmarshal(value, new(json.Number)) == nil {
		return string(value), nil
	}
	return key, err
}

// set fills in one field. null is the same as leaving it out.
func (r *Request) set(name string, value json.RawMessage) error {
	if !utf8.Valid(value) {
		return fmt.Errorf("%.40s is not UTF-8", name)
	}
	var err error
	want := "a whole number"
	switch name {
	case "type":
		want = "a string"
		err = json.Unmarshal(value, &r.Type)
	case "payload":
		if string(value) != "null" {
			r.Payload = value
		}
	case "label":
		want = "a string"
		err = json.Unmarshal(value, &r.Label)
	case "unique_key":
		want = "a string"
		r.UniqueKey, err = decodeKey(value)
	case "order_key":
		want = "a string"
		r.OrderKey, err = decodeKey(value)
	case "priority":
		err = json.Unmarshal(whole(value), &r.Priority)
	case "max_attempts":
		if string(whole(value)) == "0" {
			return errors.New("max_attempts is at least 1")
		}
		err = json.Unmarshal(whole(value), &r.MaxAttempts)
	case "scheduled_at":
		spelled := tightOffset.ReplaceAll(bytes.Replace(value, []byte(" "), []byte("T"), 1), []byte("$1:$2"))
		want = `a time such as "2026-03-01T09:30:00Z", with its zone`
		err = r.ScheduledAt.UnmarshalJSON(spelled)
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
