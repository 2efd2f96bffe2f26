package dev.tufa.formats.text;

import java.util.regex.Pattern;

/**
 * Keeps a spreadsheet from running text as a formula, by a leading apostrophe. Text that already
 * looks guarded gets one more, so that reading a file undoes exactly what writing it did.
 */
final class Formulas {
  private static final Pattern NUMBER = Pattern.compile("[-+]\\d+(\\.\\d+)?");

  private Formulas() {}

  static String guard(String text) {
    return isFormula(text) ? "'" + text : text;
  }

  static String unguard(String text) {
    return text.startsWith("'") && isFormula(text.substring(1)) ? text.substring(1) : text;
  }

  private static boolean isFormula(String text) {
    int at = 0;
    while (at < text.length() && (text.charAt(at) == '\'' || text.charAt(at) == ' ')) {
      at++;
    }
    return at < text.length()
        && "=+-@\t\r".indexOf(text.charAt(at)) >= 0
        && !NUMBER.matcher(text).matches();
  }
}
