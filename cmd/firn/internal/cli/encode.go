package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/firn/firn/cmd/firn/internal/decode"
	"github.com/firn/firn/cmd/firn/internal/dump"
	"github.com/firn/firn/internal/prefixed"
	"github.com/firn/firn/internal/sealing"
)

func encodeCommand() *cobra.Command {
	var input dumpFlags
	var prefix string
	cmd := &cobra.Command{
		Use:   "encode --type PREFIX [ID...]",
		Short: "Write IDs as typed IDs, plain or sealed",
		Long: `Write IDs as typed IDs, such as usr_1asd13xh1f800. With --key-file or FIRN_KEY_FILE they are sealed,
by the file's first key; a file with no key is an error. It also takes a typed ID of the same prefix,
so it can seal an old token with the new key.

Without arguments it reads standard input, as firn decode does. Each typed ID is then written on the
line that its row has, so the output can be pasted beside the input. A header or a bad row gets an
empty line, and a bad row is reported. Lines and rows part ways if a quoted cell spans lines, or if a
line of JSON has several IDs, so export such data without them. --format is the form of the input.`,
		Example: `  firn encode --type usr 1541815603606036480
  firn encode --type ord --key-file ids.key 1541815603606036480
  firn encode --type ord --key-file ids.key --column order_id < orders.csv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if prefix == "" {
				return usage("give the prefix of the IDs, as in --type ord")
			}
			sealer, err := readKeyFile(cmd, decode.ReadSealingKeys)
			if err != nil {
				return err
			}
			syntax := dump.Syntax{Format: input.form.format, Typed: true, Tokens: sealer}
			form := prefixed.Form{Prefix: prefix, Keys: (*sealing.Keys)(sealer), Tag: prefixed.TagOf(prefix)}
			answer := func(value dump.Value) (string, error) {
				switch {
				case value.ID == 0:
					return "", errors.New("0 stands for no ID, and has no typed form")
				case value.Prefix != "" && value.Prefix != prefix:
					return "", fmt.Errorf("the ID has the type %q, but --type is %q", value.Prefix, prefix)
				}
				return string(form.Append(nil, value.ID)), nil
			}
			return (&converter{syntax: syntax, column: input.column, answer: answer, keepsLines: true}).run(cmd, args)
		},
	}
	input.register(cmd.Flags())
	parsedVar(cmd.Flags(), &prefix, "type", "the `PREFIX` of the IDs, such as ord", func(text string) (string, error) {
		return text, prefixed.CheckPrefix(text)
	})
	cmd.Flags().String("key-file", "", "a `FILE` of keys, one a line, in hex or base64; the first seals")
	return cmd
}
