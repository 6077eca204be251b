level=0
[ -f "$PAT_STATE/level" ] && read -r level < "$PAT_STATE/level"
case "$1" in
  level) echo "$level"; exit ;;
  fill) level=$((level + $2)) ;;
  drain) level=$((level - $2)) ;;
esac
[ "$level" -ge 0 ] && [ "$level" -le 100 ] && echo "$level" > "$PAT_STATE/level"
