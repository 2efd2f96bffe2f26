package dev.tufa.adapter.analysis;

import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.streaming.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Spells out a ROLLUP or CUBE that names a key twice, of whose equal sets Calcite keeps one. */
final class GroupingSets {
  private static final int MAX_CUBE_KEYS = 12;

  private GroupingSets() {}

  static SqlCall spellOut(SqlCall call) {
    boolean isCube = call.getKind() == SqlKind.CUBE;
    if (!isCube && call.getKind() != SqlKind.ROLLUP) {
      return call;
    }
    int count = call.operandCount();
    if (isCube && count > MAX_CUBE_KEYS) {
      throw SourceLocation.of(call)
          .error(
              ErrorCode.LIMIT_EXCEEDED,
              "A CUBE may have " + MAX_CUBE_KEYS + " keys. List the GROUPING SETS that you need.");
    }
    List<SqlNode> all = keysOf(call, item -> true);
    if (all.stream().map(key -> key.toString().toLowerCase(Locale.ROOT)).distinct().count()
        == all.size()) {
      return call;
    }
    SqlParserPos position = call.getParserPosition();
    List<SqlNode> sets = new ArrayList<>();
    for (int set = isCube ? (1 << count) - 1 : count; set >= 0; set--) {
      int chosen = set;
      List<SqlNode> keys = keysOf(call, item -> isCube ? (chosen >> item & 1) == 1 : item < chosen);
      sets.add(
          keys.isEmpty()
              ? new SqlNodeList(position)
              : SqlStdOperatorTable.ROW.createCall(position, keys));
    }
    return SqlStdOperatorTable.GROUPING_SETS.createCall(position, sets);
  }

  private static List<SqlNode> keysOf(SqlCall call, IntPredicate isChosen) {
    return IntStream.range(0, call.operandCount())
        .filter(isChosen)
        .<SqlNode>mapToObj(call::operand)
        .flatMap(
            item ->
                item.getKind() == SqlKind.ROW
                    ? ((SqlCall) item).getOperandList().stream()
                    : Stream.of(item))
        .toList();
  }
}
