package dev.tufa.server.cli;

import dev.tufa.adapter.parse.Lexemes;
import java.time.Instant;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jline.reader.impl.history.DefaultHistory;

/**
 * The prompt's history, without secrets. Among the options of a source or a sink only values that
 * are known to be harmless are kept, so a new or misspelt option is safe. What stands for the
 * others is no SQL, so a recalled statement cannot run with the wrong password.
 */
final class SecretlessHistory extends DefaultHistory {
  private static final String HIDDEN = "<hidden>";

  private static final Pattern CONNECTOR =
      Pattern.compile(
          "(?is)\\b(CREATE|REPLACE|ALTER)\\s+(SOURCE|SINK)\\b"
              + "|\\b(SOURCE|SINK)\\s+\\S+\\s+(FROM|INTO)\\b.*\\bWITH\\b"
              + "|\\bWITH\\s*\\((.*,)?\\s*'?(type|url|password|token|routing_key)'?\\s*=");
  private static final Pattern HARMLESS =
      Pattern.compile(
          "(?i)type|format|host|port|tls|topic|start|path|table|columns|key|user|from|to|subject"
              + "|delimiter|decimal|date_order|epoch_unit|time_zone|encoding|stamp_arrival|qos"
              + "|bootstrap_servers|client_id|id_prefix|escape_formulas|severity|max_\\w+"
              + "|\\w+_column|\\w+_every|label\\..*");

  /** A value whose secret lies in the environment. */
  private static final Pattern VARIABLE = Pattern.compile("'(Bearer |Basic )?\\$\\{\\w+}'");

  /** Its statements lie inside a text. */
  private static final Pattern SCRIPT = Pattern.compile("(?i)\\bAPPLY\\s*'");

  /** The prompt's own command, which takes a password after the address and the user. */
  private static final Pattern CONNECT = Pattern.compile("(?is)\\s*!(con\\w*|open)\\s.*");

  @Override
  public void add(Instant time, String line) {
    super.add(time, withoutSecrets(line));
  }

  static String withoutSecrets(String line) {
    if (CONNECT.matcher(line).matches()) {
      return "!connect " + HIDDEN;
    } else if (SCRIPT.matcher(line).find() && CONNECTOR.matcher(line).find()) {
      return "APPLY " + HIDDEN;
    }
    return CONNECTOR.matcher(line).find() ? hideOptions(line) : line;
  }

  private static String hideOptions(String text) {
    List<MatchResult> lexemes = Lexemes.of(text);
    StringBuilder kept = new StringBuilder();
    boolean inOptions = false;
    int copied = 0;
    for (int i = 0; i < lexemes.size(); i++) {
      String lexeme = lexemes.get(i).group();
      int last = i;
      String shown = lexeme;
      if (Lexemes.isComment(lexeme)) {
        shown = lexeme.contains("=") ? "/* " + HIDDEN + " */" : lexeme;
      } else if (!inOptions) {
        inOptions = lexeme.equals("(") || lexeme.equalsIgnoreCase("WITH");
      } else if (at(lexemes, i - 1).equals("=")) {
        while (!at(lexemes, last + 1).matches("[,);]?")) {
          last++;
        }
        String value = text.substring(lexemes.get(i).start(), lexemes.get(last).end());
        shown = isHarmless(at(lexemes, i - 2), value) ? value : HIDDEN;
      } else if (lexeme.matches("(?s)['\"].*") && !at(lexemes, i + 1).equals("=")) {
        shown = HIDDEN;
      }
      kept.append(text, copied, lexemes.get(i).start()).append(shown);
      copied = lexemes.get(last).end();
      i = last;
    }
    return kept.append(text, copied, text.length()).toString();
  }

  /** A value that has swallowed the next option, for want of a comma or a quote, is not. */
  private static boolean isHarmless(String option, String value) {
    return VARIABLE.matcher(value).matches()
        || (!option.isEmpty()
            && HARMLESS.matcher(Lexemes.unquoted(option)).matches()
            && !value.matches("(?s).*(=|://.*@).*"));
  }

  private static String at(List<MatchResult> lexemes, int index) {
    return index >= 0 && index < lexemes.size() ? lexemes.get(index).group() : "";
  }
}
