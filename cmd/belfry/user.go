package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/config"
)

const aboutPasswords = "\n\nThe password is asked for at the terminal, or else read from the first line of stdin."

func userCommand() *cobra.Command {
	var role string
	add := &cobra.Command{
		Use:   "add NAME",
		Short: "Add a user",
		Long:  "Add a user." + aboutPasswords,
		Args:  needs("a user name"),
		RunE: withAccounts(func(ctx context.Context, a accounts, name string) error {
			return a.add(ctx, name, role)
		}),
	}
	add.Flags().StringVar(&role, "role", string(auth.Operator), "viewer, operator or admin")
	cmd := &cobra.Command{
		Use:   "user",
		Short: "Manage who can sign in to the dashboard",
		RunE: func(*cobra.Command, []string) error {
			return errors.New("user needs one of add, passwd, remove and list")
		},
	}
	cmd.AddCommand(add, &cobra.Command{
		Use:   "passwd NAME",
		Short: "Set a user's password, which signs them out",
		Long:  "Set a user's password, which signs them out." + aboutPasswords,
		Args:  needs("a user name"),
		RunE:  withAccounts(func(ctx context.Context, a accounts, name string) error { return a.passwd(ctx, name) }),
	}, &cobra.Command{
		Use:   "remove NAME",
		Short: "Remove a user",
		Args:  needs("a user name"),
		RunE:  withAccounts(func(ctx context.Context, a accounts, name string) error { return a.remove(ctx, name) }),
	}, &cobra.Command{
		Use:   "list",
		Short: "List the users",
		Args:  needs(),
		RunE:  withAccounts(func(ctx context.Context, a accounts, _ string) error { return a.list(ctx) }),
	})
	return cmd
}

type accounts struct {
	users *auth.Users
	audit *audit.Log
}

// withAccounts gives run the accounts, and the user name if there is one.
func withAccounts(run func(ctx context.Context, a accounts, name string) error) runFunc {
	return configured(func(ctx context.Context, c *config.Config, args []string) error {
		database, _, err := openDatabase(ctx, c)
		if err != nil {
			return err
		}
		var name string
		if len(args) > 0 {
			name = auth.NormalName(args[0])
		}
		err = errors.Join(run(ctx, accounts{auth.New(database), audit.New(database)}, name), database.Close())
		if errors.Is(err, auth.ErrInvalidName) || errors.Is(err, auth.ErrShortPassword) {
			return badUse("%w", err)
		}
		return err
	})
}

func (a accounts) add(ctx context.Context, name, roleName string) error {
	role, err := auth.ParseRole(roleName)
	if err != nil {
		return badUse("%w", err)
	}
	password, err := readPassword()
	if err != nil {
		return err
	}
	if err := a.users.Add(ctx, name, password, role); err != nil {
		return err
	}
	fmt.Printf("Added %s as %s.\n", name, role)
	return a.audit.Add(ctx, audit.Change{Who: who(), Action: "user.add", Target: name, Details: audit.Details{Role: string(role)}})
}

func (a accounts) passwd(ctx context.Context, name string) error {
	password, err := readPassword()
	if err != nil {
		return err
	}
	if err := a.users.SetPassword(ctx, name, password); err != nil {
		return err
	}
	fmt.Printf("Set the password of %s.\n", name)
	return a.audit.Add(ctx, audit.Change{Who: who(), Action: "user.password", Target: name})
}

func (a accounts) remove(ctx context.Context, name string) error {
	if err := a.users.Remove(ctx, name); err != nil {
		return err
	}
	fmt.Printf("Removed %s.\n", name)
	return a.audit.Add(ctx, audit.Change{Who: who(), Action: "user.remove", Target: name})
}

func (a accounts) list(ctx context.Context) error {
	users, err := a.users.List(ctx)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tROLE\tCREATED\tSIGN-IN")
	for _, u := range users {
		way := "password"
		if u.SingleSignOn {
			way = "oidc"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", u.Name, u.Role, u.CreatedAt.UTC().Format(time.RFC3339), way)
	}
	return table.Flush()
}
