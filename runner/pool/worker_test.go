package pool_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// TestMain makes the test binary a worker when a pool starts it.
func TestMain(m *testing.M) {
	if os.Getenv("BELFRY_POOL") == "" {
		m.Run()
		return
	}
	fmt.Print("\uFEFFbooting\n\uFEFF{\"ready\": 1}\r\n")
	input := bufio.NewReader(os.Stdin)
	for {
		line, err := input.ReadBytes('\n')
		if err != nil {
			return
		}
		var call struct {
			Call    string
			Payload struct{ Do, Fields string }
		}
		if err := json.Unmarshal(line, &call); err != nil {
			panic(err)
		}
		behave(call.Call, call.Payload.Do, call.Payload.Fields, line)
	}
}

var leaked [][]byte

// behave does what a call's payload asks for, and answers with its process id and the given fields.
func behave(id, do, fields string, line []byte) {
	answer := fmt.Sprintf("\n{\"pid\":%d,\"answer\":%q%s}\n", os.Getpid(), id, fields)
	switch do {
	case "echo":
		answer = fmt.Sprintf("{\"answer\":%q,\"got\":%s}\n", id, bytes.TrimSpace(line))
	case "print":
		fmt.Println("{not json}\n{\"status\":\"error\"}\n\xff junk")
		fmt.Fprint(os.Stderr, "a warning")
	case "flood":
		for range 200 {
			_, _ = os.Stdout.Write(bytes.Repeat([]byte("{"), 1<<20))
		}
	case "twice":
		fmt.Print(answer)
		answer = strings.Replace(answer, "}", `,"status":"error"}`, 1)
	case "other":
		answer = strings.Replace(answer, id, "SOMEBODYELSE", 1)
	case "midline":
		answer = "done" + answer[1:]
	case "die":
		fmt.Fprintln(os.Stderr, "PHP Fatal error:  Allowed memory size of 8 bytes exhausted in /a.php on line 3")
		os.Exit(255)
	case "leave":
		fmt.Print(strings.TrimSpace(answer))
		os.Exit(0)
	case "leak":
		leaked = append(leaked, bytes.Repeat([]byte{1}, 200<<20))
	case "fork":
		child := exec.Command("sleep", "600")
		child.Stdin = os.Stdin
		child.Stdout = os.Stdout
		if err := child.Start(); err != nil {
			panic(err)
		}
		answer = strings.Replace(answer, fmt.Sprint(os.Getpid()), fmt.Sprint(child.Process.Pid), 1)
	case "hang":
		time.Sleep(time.Hour)
	case "limit and hang":
		fmt.Printf("{\"limits\":%q,\"timeout\":0.01,\"max_attempts\":4}\n", id)
		time.Sleep(time.Hour)
	case "lift and wait":
		fmt.Printf("{\"limits\":%q,\"timeout\":0}\n", id)
		fallthrough
	case "wait":
		for _, err := os.Stat("go"); err != nil; _, err = os.Stat("go") {
			time.Sleep(5 * time.Millisecond)
		}
	}
	fmt.Print(answer)
}
