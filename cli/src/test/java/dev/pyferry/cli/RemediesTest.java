package dev.pyferry.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RemediesTest extends CommandTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            f.py:bare in.csv                      | does not say what type it returns. | or pass --returns double.
            f.py:scale in.csv --args x,x          | where it is given the column       | as in --args x,rate=0.1.
            nowhere:f in.csv                      | There is no module 'nowhere'       | to PYTHONPATH, or install it.
            """)
    void theAdviceNamesOptionsAndNoJavaMethod(String line, String problem, String advice) throws IOException {
        write("in.csv", "x\n1\n");
        write("f.py", """
                import numpy as np
                import pyferry

                def bare(x):
                    return x

                @pyferry.udf("long")
                def scale(x: np.ndarray, by: int) -> np.ndarray:
                    return x * by
                """);
        assertThat(run(line).err()).contains(problem, advice).doesNotContain("(...)", "with()", "returns(");
    }
}
