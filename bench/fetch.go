package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// token opens the trigger URL and the API, and is the password of admin.
const token = "only-for-the-benchmarks"

// fetch returns the body of an answer with status 200.
func fetch(ctx context.Context, client *http.Client, method, url, form string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(form))
	if err != nil {
		return "", err
	}
	req.Header.Set("Authorization", "Bearer "+token)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := client.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %s: %.300s", url, resp.Status, body)
	}
	return string(body), err
}
