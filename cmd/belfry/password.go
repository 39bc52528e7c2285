package main

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"
)

// readPassword never takes an argument, which would show in ps and in the shell's history.
func readPassword() (string, error) {
	// A read cannot be cancelled, so let a signal end the process. Nothing has changed yet.
	signal.Reset(os.Interrupt, syscall.SIGTERM)

	stdin := int(os.Stdin.Fd())
	if !term.IsTerminal(stdin) {
		lines := bufio.NewScanner(os.Stdin)
		if !lines.Scan() && lines.Err() == nil {
			return "", badUse("no password: type it at a terminal, or pass it as a line on stdin")
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			return "", badUse("the password is over 64 KiB")
		}
		return strings.TrimPrefix(lines.Text(), "\ufeff"), lines.Err()
	}

	// In raw mode Ctrl-C is a key and not a signal, so the deferred Restore still runs.
	state, err := term.MakeRaw(stdin)
	if err != nil {
		return "", err
	}
	defer term.Restore(stdin, state) //nolint:errcheck // nothing more can be done for the terminal
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stderr}, "")
	password, err := terminal.ReadPassword("Password: ")
	if err != nil {
		return "", errors.New("no password was typed; nothing has changed")
	}
	if again, err := terminal.ReadPassword("Once more: "); err != nil || again != password {
		return "", errors.New("the two passwords differ; nothing has changed")
	}
	return password, nil
}
