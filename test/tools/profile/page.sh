#!/usr/bin/env bash
# In a browser the page draws, zooms and sorts, and hostile names stay text in every output.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

name=$'a"b\'<script>document.title=1;<!--.c'
{
  echo '// </script><script>document.title = "injected"</script>'
  echo '#define STEP _Pragma("omp target map(to : first, second)") second[0] = first[0];'
  echo 'int main(void) { int first[99] = {0}, second[999] = {0};  // </script><img src=x>'
  echo '  for (int i = 0; i < 3; i++) { STEP } }'
} >"$name"
ferry-cc --offload-arch=cpu "./$name" -o program
succeeds ferry profile --json profile.json --trace trace.json --html page.html -- ./program
jq -e --arg name "$name" '.findings[0].file | endswith($name)' profile.json
jq -e --arg name "$name" '[.traceEvents[] | select(.ph == "X" and (.name | contains($name))) | .cat]
                          | unique == ["copy", "host", "kernel"]' trace.json

command -v chromium >/dev/null || skip "Chromium is not installed"
cat >>page.html <<'END'
<script>
  const results = [];
  const names = () => [...byId('variables').querySelectorAll('td:first-child')].map((cell) => cell.textContent);
  const heading = [...byId('variables').querySelectorAll('th')].find((th) => th.textContent === 'To device');
  heading.click();
  results.push(`descending=${names()}`);
  heading.click();
  results.push(`ascending=${names()}`);
  const canvas = byId('timeline');
  const before = canvas.toDataURL();
  canvas.dispatchEvent(new KeyboardEvent('keydown', {key: '+'}));
  results.push(`zoomed=${canvas.toDataURL() !== before}`);
  byId('whole-run').click();
  results.push(`restored=${canvas.toDataURL() === before}`);
  results.push(`title=${document.title}`, `images=${document.images.length}`);
  document.body.append(results.join(' '));
</script>
END
flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --user-data-dir="$PWD/browser")
((EUID != 0)) || flags+=(--no-sandbox)
succeeds chromium "${flags[@]}" --dump-dom "file://$PWD/page.html"
prints 'descending=second,first ascending=first,second zoomed=true restored=true title=Ferry profile images=0' \
  '&lt;script&gt;document.title=1;&lt;!--.c:4' 'class="marked">   4 ' '&lt;/script&gt;&lt;img src=x&gt;'
