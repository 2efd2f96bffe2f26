package dev.tufa.server.postgres.sql;

import dev.tufa.adapter.parse.SqlText;
import dev.tufa.server.postgres.sql.Node.Kind;
import dev.tufa.server.postgres.wire.PgError;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Puts the forms that only PostgreSQL has into Tufa's SQL, piece by piece. All else is left as it
 * is written, so any statement of Tufa's passes through.
 */
public final class Dialect {
  private static final Map<String, String> OPERATORS =
      Map.of(
          "~~", "LIKE",
          "!~~", "NOT LIKE",
          "~~*", "ILIKE",
          "!~~*", "NOT ILIKE");

  /** Words that brackets may follow, and that are no functions. */
  private static final String[] KEYWORDS =
      ("select distinct all from join on using where by having qualify limit offset values set as"
              + " and or not in between like ilike case when then else zone")
          .split(" ");

  /**
   * Words that PostgreSQL takes for names, and that the grammar keeps for functions or for nothing.
   */
  private static final String[] FREE_WORDS =
      ("avg element external function global identity initial language large lower max member min new old period"
              + " procedure rank ref running scope search specific static sum upper")
          .split(" ");

  /** Tufa reads these itself, and tells 24 hours from a day. */
  private static final Pattern OWN_LITERAL =
      Pattern.compile(
          "(?i)interval'\\d+ *(second|minute|hour|day|month|year)s?'"
              + "|timestamp'\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d(\\.\\d{1,3})?'");

  private final SessionFunctions functions;

  /** A rule or a view must mean the same from any client, so only its spelling is translated. */
  private final boolean isDefinition;

  private Dialect(SessionFunctions functions, List<Node> statement) {
    this.functions = functions;
    isDefinition = Node.at(statement, statement.get(0).is("explain") ? 1 : 0).is("create", "alter");
  }

  public static List<Node> translate(List<Node> statement, SessionFunctions functions) {
    Dialect dialect = new Dialect(functions, statement);
    List<Node> nodes = dialect.translate(statement);
    for (int i = 0; dialect.isDefinition && i < nodes.size() && !nodes.get(i).is("as"); i++) {
      if (nodes.get(i).isRoundBrackets()) {
        if (nodes.subList(0, i).stream().anyMatch(word -> word.is("table", "stream"))) {
          nodes.set(i, withOwnTypes(nodes.get(i)));
        }
        break;
      }
    }
    return nodes;
  }

  /** A list of columns, with the types that the grammar has other names for. */
  private static Node withOwnTypes(Node columns) {
    List<Node> in = columns.inside();
    List<Node> out = new ArrayList<>();
    for (int i = 0; i < in.size(); i++) {
      TypeName type =
          Node.at(in, i - 2).is(",", "") && i > 0 ? TypeName.read(in.subList(i, in.size())) : null;
      type = type == null || type.isOwn() ? null : type;
      out.add(type == null ? in.get(i) : type.written(in.get(i)));
      i += type == null ? 0 : type.length() - 1;
    }
    return columns.withInside(out);
  }

  private List<Node> translate(List<Node> in) {
    List<Node> out = new ArrayList<>(in.size());
    for (int at = 0; at < in.size(); ) {
      at += step(in.subList(at, in.size()), out);
    }
    if (!isDefinition) {
      Comparisons.translate(out);
      SelectLists.translate(out);
      Recursion.translate(out);
    }
    return out;
  }

  /** Translates what {@code in} starts with, and gives how many pieces that was. */
  private int step(List<Node> in, List<Node> out) {
    Node node = in.get(0);
    boolean afterDot = Node.at(out, out.size() - 1).is(".");
    if (node.kind() == Kind.BRACKETS) {
      out.add(node.withInside(translate(node.inside())));
    } else if (node.is("::") && !out.isEmpty()) {
      return infixCast(in, out);
    } else if (node.kind() == Kind.SIGN && OPERATORS.containsKey(node.text())) {
      out.addAll(Node.fill(node, " " + OPERATORS.get(node.text())).items());
    } else if (node.kind() == Kind.WORD
        && (afterDot
            || (!isDefinition && node.is(FREE_WORDS) && !Node.at(in, 1).isRoundBrackets()))) {
      String name = SqlText.name(node.value());
      out.add(name.startsWith("\"") ? node.withText(Kind.QUOTED_NAME, name) : node);
    } else if (node.kind() == Kind.WORD) {
      return word(in, out);
    } else {
      out.add(node);
    }
    return 1;
  }

  private int infixCast(List<Node> in, List<Node> out) {
    TypeName type = TypeName.read(in.subList(1, in.size()));
    if (type == null) {
      out.add(in.get(0));
      return 1;
    }
    List<Node> operand = out.subList(operandStart(out, out.size()), out.size());
    Node cast = Casts.cast(List.copyOf(operand), type);
    operand.clear();
    out.add(cast);
    return 1 + type.length();
  }

  /** Where the operand starts that ends before {@code end}, as tightly as a cast binds. */
  static int operandStart(List<Node> nodes, int end) {
    int start = end - 1;
    for (int open = nodes.get(start).is("end") ? 1 : 0; open > 0 && start > 0; ) {
      start--;
      open += nodes.get(start).is("end") ? 1 : nodes.get(start).is("case") ? -1 : 0;
    }
    while (start > 0) {
      Node node = nodes.get(start);
      Node before = nodes.get(start - 1);
      int joint = jointLength(nodes, start);
      if (joint > 0 && start > joint) {
        start -= joint + 1;
      } else if (node.isSquareBrackets()
          || (node.isRoundBrackets() && before.isName() && !before.is(KEYWORDS))
          || (node.kind() == Kind.STRING && before.is("x", "date", "time", "timestamp"))) {
        start--;
      } else {
        break;
      }
    }
    return start;
  }

  /** The pieces before {@code at} that tie it to an earlier part of the same operand. */
  private static int jointLength(List<Node> nodes, int at) {
    Node before = nodes.get(at - 1);
    Node earlier = Node.at(nodes, at - 2);
    if (before.is(".", "::", "over", "filter")) {
      return 1;
    } else if (before.is(">") && earlier.is(">") && Node.at(nodes, at - 3).is("-")) {
      return 3;
    }
    return (before.is(">") && earlier.is("-")) || (before.is("group") && earlier.is("within"))
        ? 2
        : 0;
  }

  private int word(List<Node> in, List<Node> out) {
    Node word = in.get(0);
    Node next = Node.at(in, 1);
    if (word.is("operator") && next.isRoundBrackets()) {
      Phrase inside = new Phrase(next.inside());
      inside.accept("pg_catalog", ".");
      out.add(word.withText(Kind.SIGN, " "));
      for (Node sign : inside.rest()) {
        step(List.of(sign), out);
      }
      return 2;
    } else if (word.is("collate") && next.isName()) {
      Phrase name = new Phrase(in.subList(1, in.size()));
      name.accept("pg_catalog", ".");
      if (!Set.of("default", "C", "POSIX").contains(name.name())) {
        throw next.error(PgError.UNSUPPORTED, "Text has one order, that of the collation \"C\".");
      }
      return 1 + name.position();
    } else if (word.is("cast") && next.isRoundBrackets()) {
      return cast(word, next, out);
    }
    int length = typedLiteral(in, out);
    return length > 0 ? length : call(in, out);
  }

  private int cast(Node word, Node brackets, List<Node> out) {
    List<Node> inside = brackets.inside();
    int as = inside.size() - 1;
    while (as > 0 && !inside.get(as).is("as")) {
      as--;
    }
    TypeName type = as > 0 ? TypeName.read(inside.subList(as + 1, inside.size())) : null;
    if (type == null || as + 1 + type.length() != inside.size()) {
      out.add(word);
      return 1;
    }
    List<Node> operand = translate(inside.subList(0, as));
    if (operand.isEmpty()) {
      throw brackets.error(PgError.SYNTAX, "Expected a value to cast.");
    }
    out.add(Casts.cast(operand, type));
    return 2;
  }

  /** Such as {@code timestamptz '...'}. An interval with its unit after it is standard. */
  private int typedLiteral(List<Node> in, List<Node> out) {
    boolean mayBeOne =
        in.get(0).is("timestamp", "timestamptz", "interval")
            && !OWN_LITERAL.matcher(in.get(0).text() + Node.at(in, 1).text()).matches();
    TypeName type = mayBeOne ? TypeName.read(in) : null;
    if (type == null
        || Node.at(in, type.length()).kind() != Kind.STRING
        || Node.at(in, type.length() + 1)
            .value()
            .matches("((milli)?second|minute|hour|day|week|month|quarter|year)s?")) {
      return 0;
    }
    out.add(Casts.cast(List.of(in.get(type.length())), type));
    return type.length() + 1;
  }

  private int call(List<Node> in, List<Node> out) {
    int name = in.get(0).is("pg_catalog", "information_schema") && Node.at(in, 1).is(".") ? 2 : 0;
    Node function = Node.at(in, name);
    Node brackets = Node.at(in, name + 1);
    boolean isCall = brackets.isRoundBrackets();
    if (function.kind() != Kind.WORD || Node.at(out, out.size() - 1).is("as")) {
      out.add(in.get(0));
      return 1;
    } else if (!isCall) {
      Node value = name == 0 && !isDefinition ? functions.keyword(function) : null;
      out.add(value != null ? value : in.get(0));
      return 1;
    }
    List<Node> inside = translate(brackets.inside());
    Node value = functions.call(function, Node.split(brackets.inside()), inside);
    value = value != null || isDefinition ? value : Calls.translate(function, inside);
    if (value != null) {
      out.add(value);
    } else {
      out.add(in.get(0).withText(Kind.WORD, function.text()));
      out.add(brackets.withInside(inside));
    }
    return name + 2;
  }
}
