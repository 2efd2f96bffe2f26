package dev.tufa.adapter.expression;

import com.google.errorprone.annotations.FormatMethod;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** A regular expression in one of SQL's spellings, whose matching can be cancelled. */
final class Regex {
  private static final Pattern POSIX_CLASS =
      Pattern.compile(
          "(?i)\\[:(lower|upper|ascii|alpha|digit|alnum|punct|graph|print|blank|cntrl|xdigit|space|whitespace):]");
  private static final String SIMILAR_OPERATORS = "[]()|^-+*?{},";

  private final Pattern pattern;

  private Regex(String written, String java, int flags) {
    try {
      pattern =
          Pattern.compile(
              POSIX_CLASS.matcher(java).replaceAll(found -> javaClass(found.group(1))), flags);
    } catch (PatternSyntaxException e) {
      throw invalid("Cannot read the regular expression '%s': %s.", written, e.getDescription());
    }
  }

  /** {@code flags} has a letter for each, as in PostgreSQL. */
  static Regex posix(String written, String flags) {
    int bits = Pattern.UNICODE_CASE;
    for (int i = 0; i < flags.length(); i++) {
      bits =
          switch (flags.charAt(i)) {
            case 'i' -> bits | Pattern.CASE_INSENSITIVE;
            case 'c' -> bits & ~Pattern.CASE_INSENSITIVE;
            case 'n' -> bits | Pattern.DOTALL;
            case 's' -> bits & ~Pattern.DOTALL;
            case 'm' -> bits | Pattern.MULTILINE;
            case 'g' -> bits;
            default ->
                throw invalid(
                    "The flags of a regular expression are among 'cgimns', not '%s'.", flags);
          };
    }
    return new Regex(written, written, bits);
  }

  /** A pattern of SIMILAR TO. {@code escape} is empty if it has none. */
  static Regex similar(String written, String escape) {
    if (escape.length() > 1) {
      throw invalid("ESCAPE takes one character, not '%s'.", escape);
    }
    StringBuilder java = new StringBuilder();
    boolean inClass = false;
    for (int i = 0; i < written.length(); i++) {
      char c = written.charAt(i);
      Matcher named = POSIX_CLASS.matcher(written).region(i, written.length());
      if (escape.indexOf(c) == 0) {
        if (++i == written.length()) {
          throw invalid("The pattern '%s' ends in its escape character.", written);
        }
        java.append(literal(written.charAt(i)));
      } else if (inClass && named.lookingAt()) {
        java.append(named.group());
        i = named.end() - 1;
      } else if (!inClass && (c == '%' || c == '_')) {
        java.append(c == '%' ? ".*" : ".");
      } else {
        inClass = c == '[' || (inClass && c != ']');
        boolean isOperator = SIMILAR_OPERATORS.indexOf(c) >= 0 && (inClass || c != '^');
        java.append(isOperator ? String.valueOf(c) : literal(c));
      }
    }
    return new Regex(written, java.toString(), Pattern.DOTALL);
  }

  private static String literal(char c) {
    return (c < 128 && !Character.isLetterOrDigit(c) ? "\\" : "") + c;
  }

  private static String javaClass(String posixName) {
    String name = posixName.toLowerCase(Locale.ROOT).replace("white", "");
    String java =
        switch (name) {
          case "ascii" -> "ASCII";
          case "xdigit" -> "XDigit";
          default -> Character.toUpperCase(name.charAt(0)) + name.substring(1);
        };
    return "\\\\p{" + java + "}";
  }

  @FormatMethod
  static TufaException invalid(String message, Object... values) {
    return new TufaException(ErrorCode.INVALID_PARAMETER, message.formatted(values));
  }

  <T> T match(String text, Bindings bindings, Function<Matcher, T> use) {
    try {
      return use.apply(pattern.matcher(new WatchedText(text, bindings)));
    } catch (StackOverflowError e) {
      throw invalid(
          "A group of the regular expression repeats too often in a text of %d characters. Write a class, as in [ab]*, for (a|b)*.",
          text.length());
    }
  }

  /** A matcher that backtracks reads its text all the while, which is where it can be stopped. */
  private static final class WatchedText implements CharSequence {
    private static final int READS_BETWEEN_CHECKS = 1 << 10;

    private final String text;
    private final Bindings bindings;
    private int reads;

    WatchedText(String text, Bindings bindings) {
      this.text = text;
      this.bindings = bindings;
    }

    @Override
    public char charAt(int index) {
      if (++reads % READS_BETWEEN_CHECKS == 0) {
        bindings.checkCancelled();
      }
      return text.charAt(index);
    }

    @Override
    public int length() {
      return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.substring(start, end);
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
