package dev.tufa.connectors.notify;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.tufa.adapter.notice.Notice;
import dev.tufa.adapter.notice.Sentences;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One message to people, in plain text. It has the first notices in full, and names the key of
 * every other. Sizes are counted in bytes as a chat service gets them, with the widest escapes.
 *
 * @param title one line, which for a single notice is the start of its text
 */
public record Bulletin(String title, List<Line> lines) {
  /** As many as a reader takes in at a glance. */
  public static final int CHAT_LINES = 10;

  // Slack takes 3,000 characters in a block and 50 blocks; Teams takes 28 KB in all.
  private static final int LINE_BYTES = 2_800;
  private static final int SHARED_LINE_BYTES = 500;
  private static final int TITLE_BYTES = 200;
  private static final int KEY_BYTES = 200;
  private static final int HEADING_BYTES = 350;
  private static final int ALL_KEYS_BYTES = 8_000;

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'UTC'").withZone(ZoneOffset.UTC);

  public record Line(String text, @Nullable String link) {}

  /** The last of a key's notices, and how many there were. */
  private record Latest(Notice notice, int count) {
    String times() {
      return count == 1 ? "" : " (last of " + count + ")";
    }
  }

  /** How many of the notices one chat message can name. */
  public static int fit(List<Notice> notices) {
    Set<String> seen = new HashSet<>();
    int bytes = 0;
    for (int i = 0; i < notices.size(); i++) {
      Notice notice = notices.get(i);
      bytes += seen.add(heading(notice)) ? HEADING_BYTES : 0;
      // A key's second notice adds the count to its name.
      bytes +=
          seen.add(notice.id()) ? bytes(key(notice)) + 2 : seen.add("+" + notice.id()) ? 16 : 0;
      if (bytes > ALL_KEYS_BYTES) {
        return i;
      }
    }
    return notices.size();
  }

  /** With at most {@code fullLines} of the notices in full. */
  public static Bulletin of(List<Notice> notices, int fullLines, ChartLinks links) {
    List<Latest> items =
        notices.size() <= fullLines
            ? notices.stream().map(notice -> new Latest(notice, 1)).toList()
            : latestByKey(notices);
    int room = notices.size() == 1 || fullLines > CHAT_LINES ? LINE_BYTES : SHARED_LINE_BYTES;
    List<Line> lines = new ArrayList<>();
    Map<String, List<String>> others = new LinkedHashMap<>();
    for (Latest item : items) {
      if (lines.size() < fullLines) {
        lines.add(new Line(text(item, room), links.of(item.notice)));
      } else {
        others
            .computeIfAbsent(heading(item.notice), heading -> new ArrayList<>())
            .add(key(item.notice) + item.times());
      }
    }
    others.forEach((heading, keys) -> addKeys(heading, keys, lines));
    return new Bulletin(clip(Sentences.oneLine(title(notices)), TITLE_BYTES), lines);
  }

  /** What is still wrong comes first. */
  private static List<Latest> latestByKey(List<Notice> notices) {
    Map<String, Latest> latest = new LinkedHashMap<>();
    for (Notice notice : notices) {
      latest.merge(
          notice.id(), new Latest(notice, 1), (old, next) -> new Latest(notice, old.count + 1));
    }
    return latest.values().stream()
        .sorted(Comparator.comparing(item -> item.notice.state() == Notice.State.CLEARED))
        .toList();
  }

  private static void addKeys(String heading, List<String> keys, List<Line> lines) {
    StringBuilder text = new StringBuilder(heading + ", " + keys.size() + " more: ");
    int bytes = bytes(text.toString());
    String separator = "";
    for (String key : keys) {
      if (bytes + bytes(key) + 2 > LINE_BYTES) {
        lines.add(new Line(text.toString(), null));
        text.setLength(0);
        bytes = 0;
        separator = "";
      }
      text.append(separator).append(key);
      bytes += bytes(key) + 2;
      separator = ", ";
    }
    lines.add(new Line(text.toString(), null));
  }

  private static String title(List<Notice> notices) {
    if (notices.size() == 1) {
      return headline(notices.get(0));
    }
    String counts =
        notices.stream()
            .collect(groupingBy(Notice::state, TreeMap::new, counting()))
            .entrySet()
            .stream()
            .map(each -> each.getValue() + " " + label(each.getKey()).toLowerCase(Locale.ROOT))
            .collect(joining(", "));
    return counts + ": " + notices.stream().map(Notice::rule).distinct().collect(joining(", "));
  }

  private static String label(Notice.State state) {
    return switch (state) {
      case RAISED, CLEARED -> state.name();
      case REMINDER -> "STILL OPEN";
      case EVENT -> "FOUND";
    };
  }

  private static String tag(Notice notice) {
    return "["
        + label(notice.state())
        + (notice.severity() == null ? "" : ", " + notice.severity())
        + "] ";
  }

  private static String headline(Notice notice) {
    boolean namesRule = notice.message().startsWith(notice.rule() + " ");
    return tag(notice) + (namesRule ? "" : notice.rule() + ": ") + notice.message();
  }

  private static String text(Latest item, int room) {
    String time = TIME.format(Instant.ofEpochMilli(item.notice.time()));
    return clip(headline(item.notice), room)
        + (item.notice.state() == Notice.State.REMINDER ? " | since " : " | ")
        + time
        + item.times();
  }

  private static String heading(Notice notice) {
    String columns = String.join("/", notice.keys().keySet());
    return clip(
        tag(notice) + notice.rule() + (columns.isEmpty() ? "" : " by " + columns), KEY_BYTES);
  }

  private static String key(Notice notice) {
    String values =
        notice.keys().values().stream()
            .map(value -> Objects.requireNonNullElse(value, "NULL"))
            .collect(joining("/"));
    return clip(notice.keys().isEmpty() ? notice.rule() : Sentences.oneLine(values), KEY_BYTES);
  }

  private static int bytes(String text) {
    return text.chars().map(Bulletin::bytes).sum();
  }

  private static int bytes(int c) {
    return c < ' ' || "&<>\"\\{".indexOf(c) >= 0 ? 6 : c < 0x80 ? 1 : 3;
  }

  /** Cuts a text that is longer than so many bytes, and shows that. */
  public static String clip(String text, int mostBytes) {
    int bytes = bytes('…');
    for (int i = 0; i < text.length(); i++) {
      bytes += bytes(text.charAt(i));
      if (bytes > mostBytes) {
        return text.substring(0, Character.isLowSurrogate(text.charAt(i)) ? i - 1 : i) + "…";
      }
    }
    return text;
  }
}
