package errortext

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

const noAddress = "order 7 has no address"

// fail runs a program that must fail, in a folder of its own, with message in MESSAGE.
func fail(t *testing.T, message string, args ...string) (stderr, stdout []byte) {
	t.Helper()
	if _, err := exec.LookPath(args[0]); err != nil {
		dbtest.Skip(t, args[0]+" is not installed")
	}
	var errBuffer, outBuffer bytes.Buffer
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), "COLUMNS=80", "MESSAGE="+message)
	cmd.Stderr = &errBuffer
	cmd.Stdout = &outBuffer
	if cmd.Run() == nil {
		t.Fatalf("%q did not fail", args)
	}
	return errBuffer.Bytes(), outBuffer.Bytes()
}

// wantText checks the text of a failing program.
func wantText(t *testing.T, want, message string, args ...string) {
	t.Helper()
	stderr, stdout := fail(t, message, args...)
	if got := Pick(stderr, stdout); got != want {
		t.Errorf("%q\ngot  %q\nwant %q\nstderr:\n%s\nstdout:\n%s", args, got, want, stderr, stdout)
	}
}

func script(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// phpProgram returns the path of a program in testdata, which needs a library of Debian's.
func phpProgram(t *testing.T, name, library string) string {
	t.Helper()
	if exec.CommandContext(t.Context(), "php", "-r", "require '"+library+"/autoload.php';").Run() != nil {
		dbtest.Skip(t, "PHP with "+library+" is not installed")
	}
	path, err := filepath.Abs(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// phpFailures has scripts and their texts, in which FILE is the script's path.
var phpFailures = map[string]string{
	`echo $a; throw new Exception("<7> in a & b\nis gone", 0, new Error("inner"));`: "Exception: <7> in a & b is gone",
	`echo "50%"; throw new LogicException();`:                                       "LogicException",
	`echo 1 2;`: `Parse error: syntax error, unexpected integer "2", ` +
		`expecting "," or ";" in FILE on line 1`,
	`ini_set("memory_limit", "4M"); str_repeat("x", 1 << 28);`: "Fatal error: Allowed memory size of 4194304 bytes exhausted " +
		"(tried to allocate SIZE bytes) in FILE on line 1",
}

// general takes out of a text what differs between runs and machines.
func general(text, path string) string {
	return allocation.ReplaceAllString(strings.ReplaceAll(text, path, "FILE"), "allocate SIZE")
}

var allocation = regexp.MustCompile(`allocate \d+`)

func TestPHPInEveryForm(t *testing.T) {
	t.Parallel()
	for code, want := range phpFailures {
		path := script(t, "job.php", "<?php "+code)
		for _, display := range []string{"0", "1", "stderr"} {
			for _, log := range []string{"0", "1"} {
				if display == "0" && log == "0" {
					continue // PHP prints nothing
				}
				for _, html := range []string{"0", "1"} {
					stderr, stdout := fail(t, "", "php", "-n",
						"-d", "display_errors="+display, "-d", "log_errors="+log, "-d", "html_errors="+html, path)
					if got := general(Pick(stderr, stdout), path); got != want {
						t.Errorf("display %s, log %s, html %s: got %q, want %q\n%s%s",
							display, log, html, got, want, stderr, stdout)
					}
				}
			}
		}
	}
}

func TestPHPPages(t *testing.T) {
	t.Parallel()
	for code, want := range phpFailures {
		path := script(t, "page.php", "<p>Orders<?php "+code)
		for _, html := range []string{"0", "1"} {
			_, page := fail(t, "", "php-cgi", "-n", "-q", "-d", "display_errors=1", "-d", "html_errors="+html, path)
			if got := general(PHPFatal(page), path); got != want {
				t.Errorf("html %s: got %q, want %q\n%s", html, got, want, page)
			}
		}
	}
	for _, page := range []string{"<h1>Fatal error: a novel</h1>", `["PHP Fatal error:  x in a.php on line 3"]`} {
		if got := PHPFatal([]byte(page)); got != "" {
			t.Errorf("%q holds the fatal error %q", page, got)
		}
	}
}

func TestAWarningOfPHPGivesWayToTheError(t *testing.T) {
	t.Parallel()
	wantText(t, noAddress, "", "php", "-n", "-d", "display_errors=stderr",
		script(t, "job.php", `<?php fwrite(STDERR, "`+noAddress+`\n"); echo $a; exit(1);`))
}

func TestSymfonyConsole(t *testing.T) {
	t.Parallel()
	console := phpProgram(t, "console.php", "Symfony/Component/Console")
	long := noAddress + strings.Repeat(", and žluťoučký words", 9)
	for _, colour := range []string{"--no-ansi", "--ansi"} {
		wantText(t, noAddress, noAddress, "php", console, "throw", colour)
		wantText(t, long, long, "php", console, "throw", colour)
		wantText(t, "two lines", "two\nlines", "php", console, "throw", colour)
		wantText(t, "RuntimeException: "+noAddress, noAddress, "php", console, "throw", "-v", colour)
		wantText(t, "RuntimeException", "", "php", console, "throw", colour)
		wantText(t, `The "--nope" option does not exist.`, "", "php", console, "throw", "--nope", colour)
		wantText(t, `Command "other" is not defined.`, "", "php", console, "other", colour)
		wantText(t, long, long, "php", console, "block", colour)
		wantText(t, noAddress, noAddress, "php", console, "progress", colour)
	}
}

func TestArtisan(t *testing.T) {
	t.Parallel()
	artisan := phpProgram(t, "artisan.php", "Illuminate")
	wantText(t, noAddress, "", "php", artisan, "orders:export")
	wantText(t, "RuntimeException: "+noAddress, "", "php", artisan, "orders:export", "--ansi", "-v")
}

// Debian has no Collision. The file is what the Writer of its version 8 printed for an exception of ours.
func TestCollision(t *testing.T) {
	stdout, err := os.ReadFile("testdata/collision.txt")
	if err != nil {
		t.Fatal(err)
	}
	if got := Pick(nil, stdout); got != `App\MissingAddress: `+noAddress {
		t.Errorf("got %q", got)
	}
}

func TestPython(t *testing.T) {
	t.Parallel()
	for code, want := range map[string]string{
		"try:\n  {}['zip']\nexcept KeyError as e:\n  raise ValueError('no zip\\nfor 7') from e":    "ValueError: no zip",
		"import atexit, sys\natexit.register(print, 'bye', file=sys.stderr)\nprint({}['zip'] + 1)": "KeyError: 'zip'",

		"raise ExceptionGroup('no', [OSError('a'), OSError('b')])": "ExceptionGroup: no (2 sub-exceptions)",
		"print(": "SyntaxError: '(' was never closed",
		"import sys\nsys.exit('" + noAddress + "')": noAddress,
	} {
		wantText(t, want, "", "python3", script(t, "job.py", code))
	}
}

func TestNode(t *testing.T) {
	t.Parallel()
	for code, want := range map[string]string{
		`throw Object.assign(new TypeError("no zip\nfor 7", {cause: new Error("inner")}), {code: "X"})`: "TypeError: no zip",
		`(async () => { throw new RangeError("no zip") })()`:                                            "RangeError: no zip",
		`console.error(new Error("no zip")); process.exit(1)`:                                           "Error: no zip",
		`throw "no zip"`:    "no zip",
		`require("./gone")`: "Error: Cannot find module './gone'",
		`let = = 1`:         "SyntaxError: Unexpected token '='",
	} {
		wantText(t, want, "", "node", script(t, "job.js", code))
	}
}

func TestOtherPrograms(t *testing.T) {
	t.Parallel()
	for code, want := range map[string]string{
		`printf '\033[31mbank is closed\033[0m\n' >&2`:                    "bank is closed",
		`printf 'bank is closed\n1 of 9\r2 of 9\r' >&2`:                   "bank is closed",
		`printf 'bank is closed\n\rSent 100\rSent 200\n' >&2`:             "bank is closed",
		`printf 'Sending 100 of 2000 mails\rbank is closed\n' >&2`:        "bank is closed",
		`printf '\r1/9 [>----] 11%%\r5/9 [==>--] 55%%bank is closed' >&2`: "bank is closed",
		`echo 'no day given' >&2; echo 'Usage: job DAY' >&2`:              "no day given",
		`echo 'Error: bank is closed'; echo bye`:                          "Error: bank is closed",
		`echo 'Error: bank is closed'; echo 'the disk is full' >&2`:       "the disk is full",
		`echo 'sent to Alice'; echo '3 sent, 0 failed'`:                   "",
		`python3 -c 1/0; for n in $(seq 30); do echo "step $n" >&2; done`: "step 30",
	} {
		wantText(t, want, "", "sh", "-c", code+"; exit 1")
	}
}
