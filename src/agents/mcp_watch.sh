# Ends the server that takes this shell's place if it says nothing for 30 seconds. An agent may start a
# server several times before its first turn, so one that was silent once is not waited for again.
if [ -s "$0.silent" ]; then
  echo 'It did not answer within 30 seconds.' >&2
  exit 1
fi
pipe=$0.$$
command -p mkfifo "$pipe" || exit
{
  IFS= read -r line && printf '%s\n' "$line"
  command -p rm "$pipe"
  command -p cat
} < "$pipe" &
relay=$!
{
  command -p sleep 30
  command -p rm "$pipe" && echo yes > "$0.silent" && kill "$$" "$relay"
} > /dev/null 2>&1 &
exec > "$pipe"
