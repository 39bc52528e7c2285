package job_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/belfry-cron/belfry/runner/job"
)

func TestDecodeReadsFilesAsPeopleSaveThem(t *testing.T) {
	const a = `{"type":"a","payload":{"n":1.10}}`
	const b = `{"Type":"b","unique_key":7,"priority":0,"delay_seconds":5,"max_attempts":null}`
	for _, text := range []string{
		a + "\n" + b + "\n", "\uFEFF" + a + "\r\n\r\n\t" + b, "[" + a + "," + b + "]",
		"\uFEFF\r\n[\r\n" + a + ",\r\n" + b + "\r\n]\r\n",
	} {
		reqs, single, err := job.Decode(strings.NewReader(text))
		if err != nil || single || len(reqs) != 2 {
			t.Fatalf("%q: %v, %v, %v", text, reqs, single, err)
		}
		equal(t, text, `{"n":1.10} b 7 0 5s`,
			fmt.Sprintf("%s %s %s %d %s", reqs[0].Payload, reqs[1].Type, reqs[1].UniqueKey, *reqs[1].Priority, reqs[1].Delay))
	}
}

func TestDecodeNamesTheLineAndTheField(t *testing.T) {
	const good = `{"type":"a"}` + "\n"
	for text, want := range map[string]string{
		"[{\"type\":\"a\",\n\n\"priority\":\"high\"}]": `job 1, line 3: invalid job: priority is a whole number, not "high"`,

		good + `{"type":"a","prio":1}`:                            `line 2: invalid job: unknown field "prio"`,
		good + `{"type":"a","type":"b"}`:                          "line 2: invalid job: type is given twice",
		good + `{"payload":{}}`:                                   "line 2: invalid job: type is missing",
		good + `{"type":"a"` + "\n" + good:                        "line 2: invalid job: not JSON",
		good + `{"type":"a","payload":{"a":}}`:                    "line 2: invalid job: not JSON",
		good + `{"type":"a","payload":"` + "\xe1" + `"}`:          "line 2: invalid job: payload is not UTF-8",
		good + `{"type":"a","unique_key":"` + "\xe1" + `"}`:       "line 2: invalid job: unique_key is not UTF-8",
		good + `{"type":"a","scheduled_at":"tomorrow"}`:           "scheduled_at is a time such as",
		good + `{"type":"a","delay_seconds":9223372036854775807}`: "delay_seconds is between",
		`[{"type":"a"},{"type":"a","prio":1}]`:                    "job 2, line 1: invalid job: unknown field",
		`{"type":"a","scheduled_at":"2026-03-01 09:30:00"}`:       "with its zone",
		good + `7`:                        "line 2: invalid job: a job is an object",
		"[" + good:                        "invalid job",
		"[]" + good:                       "more text after",
		`{"type":"a","priority":1.5}`:     "a whole number, not 1.5",
		`{"type":"a","max_attempts":"0"}`: "at least 1",
		"\n":                              "there is none",
		"[" + good + ",\n\n oops]":        "job 2, line 4: invalid job: not JSON",
		"[" + good + ",\n\n {}]":          "job 2, line 4: invalid job: type is missing",
		"[]\n\n" + good:                   "line 3: invalid job: there is more text",
		strings.Repeat(good, 5000) + "{}": "line 5001: invalid job: type is missing",
		`{"type":"a","payload":` + strings.Repeat("[", 1<<20): "not JSON",
	} {
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			if _, _, err := job.Decode(r); !errors.Is(err, job.ErrInvalid) || !strings.Contains(err.Error(), want) {
				t.Errorf("%.60q: got %v, want %q", text, err, want)
			}
		}
	}
}

func TestDecodeTakesASpaceForTheT(t *testing.T) {
	reqs, _, err := job.Decode(strings.NewReader(`{"type":"a","scheduled_at": "2026-03-01 09:30:00+01:00"}`))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "time", "2026-03-01 08:30:00 +0000 UTC", reqs[0].ScheduledAt.UTC().String())
}

func TestDecodeTakesNumbersAndOffsetsAsExportsWriteThem(t *testing.T) {
	const text = `{"type":"a","priority":"10","max_attempts":3.0,"scheduled_at":"2026-03-01T09:30:00-0130"}`
	reqs, _, err := job.Decode(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "job", "10 3 2026-03-01 11:00:00 +0000 UTC",
		fmt.Sprint(*reqs[0].Priority, reqs[0].MaxAttempts, reqs[0].ScheduledAt.UTC()))
}

func TestDecodeReadsNoFurtherThanAFault(t *testing.T) {
	const size = 16 << 20
	for _, c := range []struct{ head, filler, want string }{
		{
			`{"type":"a"}` + "\n" + `{"type":"a","payload":"`, "x",
			"line 2: invalid job: the payload, or the text around it, is over the limit of 1 MiB",
		},
		{`[{"type":"a","payload":[`, "0,", "limit of 1 MiB"},
		{`{"`, "x", "limit of 1 MiB"},
		{`{"type":"a"}`, " ", "limit of 1 MiB"},
		{`{"type":"a","payload":`, `{"a":`, "max depth"},
		{"", "[", "a job is an object"},
		{"", "\x00", "not JSON"},
	} {
		filler := strings.NewReader(strings.Repeat(c.filler, size/len(c.filler)))
		_, _, err := job.Decode(io.MultiReader(strings.NewReader(c.head), filler))
		read := size - filler.Len()
		if !errors.Is(err, job.ErrInvalid) || !strings.Contains(err.Error(), c.want) || read > 3<<20 {
			t.Errorf("%q: got %v after %d bytes, want %q", c.head+c.filler, err, read, c.want)
		}
	}
}

func TestDecodeLimitsEachJobAndNotTheFile(t *testing.T) {
	largest := `{"type":"a","payload":"` + strings.Repeat("x", 1<<20-2) + `"}` + "\n"
	if reqs, _, err := job.Decode(strings.NewReader(strings.Repeat(largest, 5))); err != nil || len(reqs) != 5 {
		t.Errorf("got %d jobs and %v, want 5", len(reqs), err)
	}
}

func TestDecodeFirstLeavesTheRestUnread(t *testing.T) {
	text := strings.NewReader(strings.Repeat(`{"type":"a"}`, 100_000))
	if reqs, _, err := job.DecodeFirst(text, 3); err != nil || len(reqs) != 3 || text.Len() < 1<<20 {
		t.Errorf("got %d jobs and %v with %d bytes left, want 3", len(reqs), err, text.Len())
	}
}

func TestDecodeDoesNotTakeABrokenReadForTheEnd(t *testing.T) {
	broken := errors.New("the disk is gone")
	_, _, err := job.Decode(io.MultiReader(strings.NewReader(`{"type":"a"}`), iotest.ErrReader(broken)))
	if !errors.Is(err, broken) || errors.Is(err, job.ErrInvalid) {
		t.Errorf("got %v, want %v", err, broken)
	}
}
