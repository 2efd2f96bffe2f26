package dev.tufa.adapter.engine;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.plan.Plan;
import dev.tufa.adapter.session.Prepared;
import dev.tufa.adapter.session.Result;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.TufaException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans once the queries that differ only in the values that WHERE compares with, as a dashboard's
 * do. Those become the parameters of a template, which is made when a second such query comes. It
 * is used only if it has that query's columns and operators, and only for values that its
 * parameters hold exactly. Thread-safe.
 */
final class QueryShapes {
  private static final int MAX_CHARACTERS = 10_000;
  private static final int MAX_SHAPES = 500;
  private static final String LITERAL =
      "(?:TIMESTAMP\\s*+)?+'[^']*+'|-?+\\d{1,18}+(?:\\.\\d{1,15}+)?+(?!\\w)";
  private static final String CLAUSE = "SELECT|GROUP|HAVING|QUALIFY|WINDOW|ORDER|LIMIT|UNION";

  /** Quotations and comments are matched so as to be passed over. */
  private static final Pattern PART =
      Pattern.compile(
          ("--[^\\n\\r]*+|/\\*.*?\\*/|'[^']*+'|\"[^\"]*+\"|(?<mark>\\?)|\\b(?<clause>WHERE|%2$s)\\b"
                  + "|(?:\\bBETWEEN\\s++(?<low>%1$s)\\s++AND\\s|(?<=[\\w\\s\")])(?:[<>!]?=|<>?|>))\\s*+(?<value>%1$s)"
                  + "(?=\\s*+(?:[);]|\\z|(?:AND|OR|%2$s)\\b))")
              .formatted(LITERAL, CLAUSE),
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  private static final Pattern QUERY = Pattern.compile("(?i)\\s*+(SELECT|WITH)\\b");
  private static final String MOMENT =
      "'[12]\\d{3}-\\d\\d-\\d\\d%s\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,3})?%s'";
  private static final Pattern TIME =
      Pattern.compile(
          "(?i:TIMESTAMP)\\s*" + MOMENT.formatted(" ", "") + "|" + MOMENT.formatted("[T ]", "Z?"));

  private final Cache<String, Shape> shapes =
      CacheBuilder.newBuilder().maximumSize(MAX_SHAPES).build();

  /** The template is null if the shape has come only once, or can have none. */
  private record Shape(CatalogScope scope, boolean isTried, @Nullable Query template) {}

  /** A text with {@code ?} in place of the literals. */
  private record Lifted(String text, List<String> literals) {}

  /** {@code planner} plans any text in the scope. */
  Statement plan(String sql, CatalogScope scope, Function<String, Statement> planner) {
    if (sql.length() > MAX_CHARACTERS || !QUERY.matcher(sql).lookingAt()) {
      return planner.apply(sql);
    }
    // A number may decide the operators, as that of a rank does.
    List<Lifted> forms =
        Stream.of(lift(sql, true), lift(sql, false))
            .filter(form -> !form.literals.isEmpty())
            .distinct()
            .toList();
    for (Lifted form : forms) {
      Shape shape = shapes.getIfPresent(form.text);
      Statement bound =
          shape == null || shape.scope != scope || shape.template == null
              ? null
              : bind(shape.template, form.literals);
      if (bound != null) {
        return bound;
      }
    }
    Statement planned = planner.apply(sql);
    if (planned instanceof Query query && query.isReusable() && !query.live()) {
      for (Lifted form : forms) {
        if (note(form, query, scope, planner)) {
          break;
        }
      }
    }
    return planned;
  }

  /** Says whether the form has a template now. */
  private boolean note(
      Lifted form, Query query, CatalogScope scope, Function<String, Statement> planner) {
    Shape shape = shapes.getIfPresent(form.text);
    if (shape == null || shape.scope != scope) {
      shapes.put(form.text, new Shape(scope, false, null));
      return false;
    } else if (shape.isTried) {
      return false;
    }
    Query template = templateOf(form, query, planner);
    shapes.put(form.text, new Shape(scope, true, template));
    return template != null && bind(template, form.literals) != null;
  }

  private static @Nullable Query templateOf(
      Lifted form, Query query, Function<String, Statement> planner) {
    try {
      return planner.apply(form.text) instanceof Query template
              && template.parameters().size() == form.literals.size()
              && template.columns().equals(query.columns())
              && outline(template).equals(outline(query))
          ? template
          : null;
    } catch (RuntimeException | AssertionError needsLiterals) {
      return null;
    }
  }

  private static List<Object> outline(Query query) {
    return query.program().parts().stream()
        .<Object>map(
            part -> part instanceof Plan.Scan scan ? scan.bounds().size() : part.getClass())
        .toList();
  }

  private static Lifted lift(String sql, boolean numbers) {
    StringBuilder text = new StringBuilder();
    List<String> literals = new ArrayList<>();
    boolean isInWhere = false;
    int copied = 0;
    for (Matcher part = PART.matcher(sql); part.find(); ) {
      if (part.start("mark") >= 0) {
        return new Lifted(sql, List.of());
      } else if (part.start("clause") >= 0) {
        isInWhere = part.group("clause").equalsIgnoreCase("WHERE");
      }
      for (String name : isInWhere ? List.of("low", "value") : List.<String>of()) {
        String literal = part.group(name);
        if (literal != null && (numbers || literal.endsWith("'"))) {
          literals.add(literal);
          text.append(sql, copied, part.start(name)).append('?');
          copied = part.end(name);
        }
      }
    }
    return new Lifted(text.append(sql, copied, sql.length()).toString(), literals);
  }

  private static @Nullable Statement bind(Query template, List<String> literals) {
    List<@Nullable Object> values = new ArrayList<>();
    for (String literal : literals) {
      values.add(exactly(template.parameters().type(values.size()), literal));
    }
    return values.contains(null) ? null : new Bound(template, values);
  }

  /** The stored form of a literal; or null if a comparison might take it for another value. */
  private static @Nullable Object exactly(DataType type, String literal) {
    int quote = literal.indexOf('\'');
    try {
      if (quote < 0) {
        boolean fits = literal.indexOf('.') < 0 && type.isInteger();
        return fits || (type.equals(DataType.DOUBLE) && literal.length() <= 15)
            ? Values.store(type, new BigDecimal(literal))
            : null;
      }
      String text = literal.substring(quote + 1, literal.length() - 1);
      if (type.kind() == DataType.Kind.TIMESTAMP && TIME.matcher(literal).matches()) {
        Object millis = Values.store(type, text);
        return Objects.equals(millis, Values.store(DataType.TIMESTAMP, text)) ? millis : null;
      }
      return quote == 0 && type.equals(DataType.VARCHAR) ? text : null;
    } catch (TufaException outOfRange) {
      return null;
    }
  }

  /** A template with its values. */
  record Bound(Query template, List<@Nullable Object> values) implements Statement {
    @Override
    public Prepared.Kind kind() {
      return template.kind();
    }

    @Override
    public Schema columns() {
      return template.columns();
    }

    @Override
    public Result execute(EngineSession session, List<@Nullable Object> none) {
      return template.execute(session, values);
    }
  }
}
