package dev.pyferry;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RemedyTest {
    @Test
    void advisingChangesTheAdviceAndNothingElse() {
        String problem = "The file \"" + Remedy.ADD_TO_PATH.advice() + "\" is missing.";
        BindingException failure = new BindingException(problem, Remedy.ADD_TO_PATH, null);
        assertThat(failure).hasMessage(problem + " " + Remedy.ADD_TO_PATH.advice());
        assertThat(failure.advise(remedy -> "Try " + remedy + "."))
                .isSameAs(failure)
                .hasMessage(problem + " Try ADD_TO_PATH.");
        assertThat(failure.problem()).isEqualTo(problem);
    }

    @Test
    void aFailureWithoutARemedyKeepsItsMessage() {
        PyFerryException failure = new ConversionException("It is 1.9.").advise(remedy -> "Try again.");
        assertThat(failure).hasMessage("It is 1.9.");
        assertThat(failure.remedy()).isEmpty();
    }
}
