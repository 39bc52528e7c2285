package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/internal/token"
)

func tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Manage named tokens for the API and the trigger URL",
		RunE: func(*cobra.Command, []string) error {
			return errors.New("token needs one of add, list and remove")
		},
	}
	cmd.AddCommand(addTokenCommand(), &cobra.Command{
		Use:   "list",
		Short: "List the tokens",
		Args:  needs(),
		RunE:  withTokens(func(ctx context.Context, t tokens, _ []string) error { return t.list(ctx) }),
	}, &cobra.Command{
		Use:   "remove NAME",
		Short: "Remove a token, which every node then refuses",
		Args:  needs("a token's name"),
		RunE:  withTokens(func(ctx context.Context, t tokens, args []string) error { return t.remove(ctx, args[0]) }),
	})
	return cmd
}

func addTokenCommand() *cobra.Command {
	var request token.Request
	cmd := &cobra.Command{
		Use:     "add NAME --can read,run,enqueue,operate",
		Short:   "Add a token, and print it once",
		Long:    "Add a token. It is printed once, alone on stdout; only its hash is stored.",
		Example: "  belfry token add shop_a --can run,read --only 'shop_a.*' --expires 90d",
		Args:    needs("a name for the token"),
	}
	cmd.RunE = withTokens(func(ctx context.Context, t tokens, args []string) error {
		// A script's unset variable must not make a token that is for everything, or for ever.
		for _, flag := range []string{"only", "expires"} {
			if given := cmd.Flag(flag); given.Changed && given.Value.String() == "" {
				return badUse("--%s is empty: give it a value, or leave it out", flag)
			}
		}
		request.Name = args[0]
		return t.add(ctx, request)
	})
	cmd.Flags().StringSliceVar(&request.Can, "can", nil, "what it can do: any of `read,run,enqueue,operate`")
	cmd.Flags().StringVar(&request.Only, "only", "", "limit it to the names that match a `pattern`, such as 'shop_a.*'")
	cmd.Flags().StringVar(&request.Expires, "expires", "", "refuse it after a `duration`, such as 90d")
	return cmd
}

type tokens struct {
	store *token.Store
	now   time.Time
}

func withTokens(run func(ctx context.Context, t tokens, args []string) error) runFunc {
	return configured(func(ctx context.Context, c *config.Config, args []string) error {
		database, _, err := openDatabase(ctx, c)
		if err != nil {
			return err
		}
		t := tokens{store: token.NewStore(database, audit.New(database)), now: database.Now()}
		return errors.Join(run(ctx, t, args), database.Close())
	})
}

func (t tokens) add(ctx context.Context, request token.Request) error {
	added, secret, err := t.store.Add(ctx, who(), request)
	if errors.Is(err, token.ErrInvalid) {
		return badUse("%w", err)
	}
	if err != nil {
		return err
	}
	if _, err := fmt.Println(secret); err != nil {
		return fmt.Errorf("the token %s was added but could not be printed, so remove it: %w", added.Name, err)
	}
	fmt.Fprintf(os.Stderr, "Added the token %s. Copy it now: it is not shown again.\n", added.Name)
	return nil
}

func (t tokens) remove(ctx context.Context, name string) error {
	if err := t.store.Remove(ctx, who(), name); err != nil {
		return err
	}
	fmt.Printf("Removed the token %s.\n", token.NormalName(name))
	return nil
}

func (t tokens) list(ctx context.Context) error {
	all, err := t.store.List(ctx)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tCAN\tONLY\tCREATED\tLAST USED\tEXPIRES")
	for _, each := range all {
		expires := timeOrNever(each.ExpiresAt)
		if each.HasExpired(t.now) {
			expires += " (expired)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n",
			each.Name, each.CanText(), cmp.Or(each.Only, "-"), timeOrNever(&each.CreatedAt), timeOrNever(each.LastUsedAt), expires)
	}
	return table.Flush()
}

func timeOrNever(t *time.Time) string {
	if t == nil {
		return "never"
	}
	return t.UTC().Format(time.RFC3339)
}
