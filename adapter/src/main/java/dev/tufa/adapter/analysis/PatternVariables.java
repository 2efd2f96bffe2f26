package dev.tufa.adapter.analysis;

import com.google.common.collect.Iterables;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.rowpattern.MatchClauses;
import dev.tufa.streaming.rowpattern.RowPattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;

/** The variables and subsets of one MATCH_RECOGNIZE, which are numbered as its PATTERN is read. */
final class PatternVariables {
  final RowPattern pattern;
  private final List<String> names = new ArrayList<>();
  private final Map<String, Long> bits = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  PatternVariables(SqlMatchRecognize match) {
    pattern = read(match.getPattern());
    for (SqlNode item : match.getSubsetList()) {
      SqlIdentifier name = ((SqlCall) item).operand(0);
      long members = 0;
      for (SqlNode member : ((SqlCall) item).<SqlNodeList>operand(1)) {
        members |= 1L << numberOf((SqlIdentifier) member);
      }
      if (bits.put(name.getSimple(), members) != null) {
        throw SourceLocation.of(name)
            .error(
                ErrorCode.INVALID_QUERY,
                "The name " + name + " is taken. Give the SUBSET another.");
      }
    }
  }

  List<String> names() {
    return List.copyOf(names);
  }

  /** A bit for each variable that a name stands for; 0 if it is no variable or subset. */
  long bitsOf(String name) {
    return bits.getOrDefault(name, 0L);
  }

  int numberOf(SqlIdentifier name) {
    int number = Iterables.indexOf(names, name.getSimple()::equalsIgnoreCase);
    if (number < 0) {
      throw unknown(name);
    }
    return number;
  }

  TufaException unknown(SqlIdentifier name) {
    return SourceLocation.of(name)
        .error(
            ErrorCode.INVALID_QUERY,
            "The PATTERN has no variable " + name + ". It has: " + SqlText.names(names) + ".");
  }

  private RowPattern read(SqlNode node) {
    if (node instanceof SqlIdentifier name) {
      if (!bits.containsKey(name.getSimple())) {
        if (names.size() == MatchClauses.MAX_VARIABLES) {
          throw SourceLocation.of(name)
              .error(
                  ErrorCode.LIMIT_EXCEEDED,
                  "A PATTERN may have " + MatchClauses.MAX_VARIABLES + " variables.");
        }
        bits.put(name.getSimple(), 1L << names.size());
        names.add(name.getSimple());
      }
      return new RowPattern.Variable(numberOf(name));
    }
    SqlCall call = (SqlCall) node;
    if (call.getKind() == SqlKind.PATTERN_QUANTIFIER) {
      return repeat(call);
    }
    List<RowPattern> parts = call.getOperandList().stream().map(this::read).toList();
    return switch (call.getKind()) {
      case PATTERN_CONCAT -> new RowPattern.Sequence(parts);
      case PATTERN_ALTER -> new RowPattern.Choice(parts);
      case PATTERN_PERMUTE -> new RowPattern.Permutation(parts);
      default -> new RowPattern.Excluded(parts.get(0));
    };
  }

  private RowPattern repeat(SqlCall call) {
    int least = Math.max(0, count(call.operand(1)));
    int most = count(call.operand(2));
    if (most != RowPattern.Repeat.UNBOUNDED && most < least) {
      throw SourceLocation.of(call)
          .error(
              ErrorCode.INVALID_PARAMETER,
              "A quantifier's bounds are the wrong way round. Swap them.");
    }
    return new RowPattern.Repeat(
        read(call.operand(0)), least, most, call.<SqlLiteral>operand(3).booleanValue());
  }

  /** A literal of up to nine digits. The grammar gives -1 for a bound that is left out. */
  static int count(SqlNode node) {
    if (!(node instanceof SqlNumericLiteral) || !node.toString().matches("-1|\\d{1,9}")) {
      throw SourceLocation.of(node)
          .error(
              ErrorCode.INVALID_PARAMETER, "A count of rows must be a whole number, written out.");
    }
    return Integer.parseInt(node.toString());
  }
}
