//! What else must have no answer, once no outcome tells the two sides of a question apart.

use crate::judge::{Judge, JudgeId};
use crate::mapping::Table;
use crate::question::{Difference, Question, Target};

impl<'m> Question<'m> {
    /// The further questions, in the order in which they are asked.
    pub(crate) fn sequels(&self) -> impl Iterator<Item = Question<'m>> {
        let steps = self.about_steps();
        let races = steps.as_ref().and_then(Question::about_races);
        [self.about_races(), steps, races].into_iter().flatten()
    }

    /// Is there a test that races only on the allowing side? Beside a model that knows no races, such
    /// as `sc`, two are compared only on the tests that have none.
    fn about_races(&self) -> Option<Question<'m>> {
        let is_possible = match &self.target {
            Some(target) => target.judge.as_ref().is_some_and(Judge::knows_races),
            None => self.forbidding.knows_races() && self.allowing.iter().any(Judge::knows_races),
        };
        is_possible.then(|| Question { difference: Difference::Race, ..self.clone() })
    }

    /// Is each step sound within the source's model? Then so is a series of them, and the rows, which
    /// hold for all tests, hold after it. Nothing, if that is the question itself.
    fn about_steps(&self) -> Option<Question<'m>> {
        let target = self.target.as_ref().filter(|it| !it.mapping.steps.is_empty())?;
        let mapping = target.mapping.without_rows();
        if std::ptr::addr_eq(target.judge.as_ref()?.model, self.forbidding.model)
            && (mapping.to, &mapping.rows) == (target.mapping.to, &target.mapping.rows)
        {
            return None;
        }
        let judge = self.forbidding.as_target(JudgeId(self.judges().count()));
        let table = Table::new(mapping.to, mapping.rows.clone(), |it| judge.sees_halves(it));
        let target = Some(Target { mapping, table, judge: Some(judge) });
        Some(Question { target, is_about_steps: true, ..self.clone() })
    }
}
