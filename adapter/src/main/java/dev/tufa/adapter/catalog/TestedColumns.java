package dev.tufa.adapter.catalog;

import dev.tufa.adapter.analysis.Analyzer;
import dev.tufa.adapter.analysis.RelationTable;
import dev.tufa.adapter.parse.Lexemes;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.streaming.batch.Schema;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;

/**
 * The columns of a stream without whose values a rule is blind: those that its statement names,
 * followed back through views. A use that allows for NULL, such as {@code IS NULL}, does not count.
 */
final class TestedColumns {
  private static final Set<String> TAKE_NULL = Set.of("COALESCE", "NVL", "IFNULL", "COUNT");
  private static final Set<SqlKind> NULL_TESTS =
      Set.of(SqlKind.IS_NULL, SqlKind.IS_NOT_NULL, SqlKind.COALESCE);

  private final BitSet found = new BitSet();

  private TestedColumns() {}

  /** {@code ddl} is like {@code CREATE kind name ON source ...}. */
  static BitSet of(String ddl, CatalogScope scope) {
    List<String> words =
        Lexemes.of(ddl).stream()
            .map(MatchResult::group)
            .filter(word -> !Lexemes.isComment(word))
            .map(word -> word.startsWith("\"") ? word : word.toUpperCase(Locale.ROOT))
            .toList();
    int at = words.indexOf("ON") + 1;
    if (at == 0 || words.subList(0, at).contains("AS")) {
      return new BitSet(); // A materialized view tests nothing.
    }
    at += wordAt(words, at + 1).equals(".") ? 2 : 0;
    Relation source =
        scope
            .find(Lexemes.unquoted(words.get(at)))
            .filter(each -> each.object().relation() != null)
            .map(each -> scope.relation(each.name()))
            .orElse(null);
    if (source == null) {
      return new BitSet();
    }
    BitSet named = namedIn(words.subList(at + 1, words.size()), source.schema());
    if (source instanceof StreamRelation) {
      return named;
    }
    TestedColumns tested = new TestedColumns();
    String query = "SELECT * FROM " + SqlText.name(source.name());
    tested.follow(new Analyzer(scope, FileAccess.NONE).analyze(query).rel(), named);
    return tested.found;
  }

  private static BitSet namedIn(List<String> words, Schema columns) {
    BitSet named = new BitSet();
    int depth = 0;
    int nullsTakenFrom = Integer.MAX_VALUE;
    for (int i = 0; i < words.size(); i++) {
      String word = words.get(i);
      String next = wordAt(words, i + 1);
      if (word.equals("WITH") && next.equals("(") && depth == 0) {
        break;
      } else if (word.equals("(")) {
        depth++;
        boolean takesNull = TAKE_NULL.contains(wordAt(words, i - 1));
        nullsTakenFrom = takesNull ? Math.min(nullsTakenFrom, depth) : nullsTakenFrom;
      } else if (word.equals(")")) {
        nullsTakenFrom = depth-- == nullsTakenFrom ? Integer.MAX_VALUE : nullsTakenFrom;
      } else if (depth < nullsTakenFrom && isUse(words, i)) {
        IntStream.of(columns.indexOf(Lexemes.unquoted(word)))
            .filter(column -> column >= 0)
            .forEach(named::set);
      }
    }
    return named;
  }

  /** Not a text, a function, the unit of a duration, or the subject of IS. */
  private static boolean isUse(List<String> words, int at) {
    return !words.get(at).startsWith("'")
        && !Set.of("(", "IS").contains(wordAt(words, at + 1))
        && !wordAt(words, at - 1).matches("\\d+");
  }

  private static String wordAt(List<String> words, int at) {
    return at >= 0 && at < words.size() ? words.get(at) : "";
  }

  private void follow(RelNode rel, BitSet outputs) {
    BitSet inputs = new BitSet();
    if (rel instanceof TableScan scan) {
      RelationTable table = scan.getTable().unwrap(RelationTable.class);
      if (table != null && table.relation() instanceof StreamRelation) {
        found.or(outputs);
      }
    } else if (rel instanceof Project project) {
      outputs.stream().forEach(i -> addUses(project.getProjects().get(i), inputs));
    } else if (rel instanceof Aggregate group) {
      group.getGroupSet().forEach(inputs::set);
      outputs.stream()
          .filter(i -> i >= group.getGroupCount())
          .mapToObj(i -> group.getAggCallList().get(i - group.getGroupCount()))
          .filter(call -> call.getAggregation().getKind() != SqlKind.COUNT)
          .forEach(call -> call.getArgList().forEach(inputs::set));
    } else {
      inputs.or(outputs);
      if (rel instanceof Filter filter) {
        RelOptUtil.conjunctions(filter.getCondition()).forEach(term -> addUses(term, inputs));
      } else if (rel instanceof Join join) {
        addUses(join.getCondition(), inputs);
      }
    }
    int first = 0;
    for (RelNode input : rel.getInputs()) {
      int width = input.getRowType().getFieldCount();
      follow(input, inputs.get(first, first + width));
      first += rel instanceof Join ? width : 0;
    }
  }

  private static void addUses(RexNode expression, BitSet inputs) {
    if (!RexUtil.find(NULL_TESTS).contains(expression)) {
      RelOptUtil.InputFinder.bits(expression).forEach(inputs::set);
    }
  }
}
